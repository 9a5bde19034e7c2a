/** The parts of the app-server protocol that Reins reads. Codex may add to any of them. */
import type { Elicitation } from '../asking.ts';

export interface Change {
  path: string;
  kind: { type: string; move_path?: string | null };
  /** Hunks for an update, and the bare content for a file that is added or deleted. */
  diff: string;
}

export interface WebAction {
  query?: string | null;
  queries?: string[] | null;
  url?: string | null;
  pattern?: string | null;
}

export type Item = { id: string; status?: string } & (
  | { type: 'userMessage'; clientId?: string | null; content: { text?: string }[] }
  | {
      type: 'agentMessage';
      text: string;
      questions?: { title: string; options?: string[] | null }[] | null;
    }
  | { type: 'reasoning'; summary: string[]; content?: string[] }
  | { type: 'plan'; text: string }
  | {
      type: 'commandExecution';
      command: string | string[];
      cwd?: string;
      processId?: string | null;
      aggregatedOutput?: string | null;
      exitCode?: number | null;
      durationMs?: number | null;
    }
  | { type: 'fileChange'; changes: Change[] }
  | {
      type: 'mcpToolCall';
      server: string;
      tool: string;
      arguments: unknown;
      result?: {
        content: { text?: string; mimeType?: string; data?: string }[];
        structuredContent?: unknown;
      } | null;
      error?: { message: string } | null;
    }
  | {
      type: 'dynamicToolCall';
      namespace?: string | null;
      tool: string;
      arguments: unknown;
      contentItems?: { text?: string; imageUrl?: string }[] | null;
    }
  | { type: 'functionCallOutput'; name: string; output: string | { text?: string }[] }
  | { type: 'webSearch'; query?: string; action?: WebAction | null }
  | { type: 'sleep'; durationMs: number }
  | {
      type: 'imageGeneration';
      revisedPrompt?: string | null;
      result?: string;
      savedPath?: string | null;
      failure?: { type: string } | null;
    }
  | { type: 'hookPrompt'; fragments: { text: string }[] }
  | { type: 'enteredReviewMode' | 'exitedReviewMode'; review?: string }
  | { type: 'imageView'; path: string }
  | { type: 'subAgentActivity'; kind: string; agentThreadId: string; agentPath: string }
  | {
      type: 'collabAgentToolCall';
      tool: string;
      receiverThreadIds: string[];
      prompt?: string | null;
      agentsStates?: Record<string, { status?: string; message?: string | null }>;
    }
  | { type: 'contextCompaction' }
);

export interface TurnError {
  message: string;
  codexErrorInfo?: unknown;
}

export interface Turn {
  id: string;
  status: string;
  error?: TurnError | null;
  items?: Item[];
}

export interface Step {
  step: string;
  status: string;
}

export interface AskedQuestion {
  id: string;
  header: string;
  question: string;
  isSecret?: boolean;
  options?: { label: string; description: string }[] | null;
}

interface Paths {
  read?: string[] | null;
  write?: string[] | null;
  entries?: { path: { path?: string }; access: string }[];
}

export interface Permissions {
  network?: { enabled?: boolean | null } | null;
  fileSystem?: Paths | null;
}

interface InTurn {
  threadId: string;
  turnId: string;
}
interface OfItem extends InTurn {
  itemId: string;
  reason?: string | null;
}

export type Notification = { emittedAtMs?: number } & (
  | { method: 'turn/started' | 'turn/completed'; params: { threadId: string; turn: Turn } }
  | {
      method: 'item/started' | 'item/completed';
      params: InTurn & { item: Item; startedAtMs?: number; completedAtMs?: number };
    }
  | {
      method:
        | 'item/agentMessage/delta'
        | 'item/plan/delta'
        | 'item/reasoning/summaryTextDelta'
        | 'item/reasoning/textDelta'
        | 'item/commandExecution/outputDelta';
      params: OfItem & { delta: string };
    }
  | { method: 'item/reasoning/summaryPartAdded'; params: OfItem & { summaryIndex: number } }
  | { method: 'turn/plan/updated'; params: InTurn & { plan: Step[] } }
  | { method: 'error'; params: InTurn & { error: TurnError; willRetry: boolean } }
  | {
      method: 'hook/completed';
      params: InTurn & { run: { eventName: string; status: string; entries: { text: string }[] } };
    }
  | { method: 'serverRequest/resolved'; params: { threadId: string; requestId: number } }
  | {
      method: 'thread/tokenUsage/updated';
      params: InTurn & {
        tokenUsage: { last: { totalTokens: number }; modelContextWindow?: number | null };
      };
    }
  | { method: 'thread/closed'; params: { threadId: string } }
);

export type ServerRequest =
  | {
      method: 'item/commandExecution/requestApproval';
      params: OfItem & {
        command?: string | null;
        cwd?: string | null;
        networkApprovalContext?: { host: string } | null;
        additionalPermissions?: Permissions | null;
      };
    }
  | {
      method: 'item/tool/call';
      params: InTurn & { callId: string; tool: string; arguments: unknown };
    }
  | { method: 'item/fileChange/requestApproval'; params: OfItem }
  | { method: 'item/permissions/requestApproval'; params: OfItem & { permissions: Permissions } }
  | {
      method: 'item/tool/requestUserInput';
      params: OfItem & {
        questions: AskedQuestion[];
      };
    }
  | {
      method: 'mcpServer/elicitation/request';
      params: InTurn &
        Elicitation & {
          _meta?: {
            codex_approval_kind?: string;
            tool_name?: string;
            tool_params?: unknown;
          } | null;
        };
    };

export type Frame = (Notification & { id?: undefined }) | (ServerRequest & { id: number });

export interface AccountInfo {
  type: string;
  email?: string | null;
  planType?: string | null;
}

type RateWindow = {
  usedPercent: number;
  windowDurationMins?: number | null;
  resetsAt?: number | null;
} | null;

export interface RateLimits {
  limitName?: string | null;
  primary: RateWindow;
  secondary: RateWindow;
}

/** These belong to no thread. */
export type AccountNews =
  | { method: 'account/rateLimits/updated'; params: { rateLimits: RateLimits } }
  | { method: 'account/login/completed'; params: { loginId?: string | null } };

export interface OpenedThread {
  thread: { id: string };
  model: string;
}

export interface WorkspaceWrite {
  writable_roots?: string[];
  network_access?: boolean;
  exclude_slash_tmp?: boolean;
  exclude_tmpdir_env_var?: boolean;
}

export interface EnvironmentPolicy {
  inherit?: 'all' | 'core' | 'none';
  set?: Record<string, string>;
  /** Patterns of variables' names. `filters` is the newer form of the other two. */
  exclude?: string[];
  include_only?: string[];
  filters?: Record<string, 'include' | 'exclude'>;
}

/** The result of each request that Reins makes. */
export interface Requests {
  initialize: unknown;
  'account/read': { account: AccountInfo | null; requiresOpenaiAuth: boolean };
  'account/login/start': { authUrl?: string; verificationUrl?: string; userCode?: string };
  'account/logout': unknown;
  'command/exec': { exitCode: number };
  'account/rateLimits/read': { rateLimits: RateLimits };
  'config/read': {
    config: {
      model?: string | null;
      model_provider?: string | null;
      model_reasoning_effort?: string | null;
      sandbox_workspace_write?: WorkspaceWrite | null;
    };
    layers?: { name: { type: string }; config: { shell_environment_policy?: EnvironmentPolicy } }[];
  };
  'hooks/list': { data: { hooks: { key: string; source: string; trustStatus: string }[] }[] };
  'model/list': {
    data: {
      id: string;
      displayName: string;
      isDefault: boolean;
      supportedReasoningEfforts: { reasoningEffort: string }[];
    }[];
  };
  'thread/start': OpenedThread;
  'thread/resume': OpenedThread;
  'thread/fork': OpenedThread;
  'thread/read': { thread: { path?: string | null } };
  'skills/list': { data: { skills: { name: string; description: string; enabled: boolean }[] }[] };
  'thread/settings/update': unknown;
  'thread/unsubscribe': { status: string };
  'thread/compact/start': unknown;
  'thread/delete': unknown;
  'thread/backgroundTerminals/clean': unknown;
  'thread/backgroundTerminals/terminate': unknown;
  'turn/start': { turn: Turn };
  'turn/interrupt': unknown;
}
