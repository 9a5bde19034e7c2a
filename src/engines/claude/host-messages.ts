/** What the daemon and an agent host say to each other. */
import type {
  AccountInfo,
  CanUseTool,
  ElicitationRequest,
  ModelInfo,
  Options,
  Query,
  SDKMessage,
  SDKUserMessage,
} from '@anthropic-ai/claude-agent-sdk/core';
import type { ToolSpec, ToolUse } from '../engine.ts';

/** Those declared here work, but are missing from the SDK's types or declared otherwise. */
export interface Controls extends Pick<
  Query,
  'setPermissionMode' | 'setModel' | 'applyFlagSettings' | 'stopTask' | 'supportedCommands'
> {
  interrupt(options: { cancelQueued: true }): Promise<unknown>;
  getSettings(): Promise<{ effective: { model?: string } }>;
  getTaskOutput(taskId: string): Promise<{ output: string; truncated: boolean }>;
}

/** On by default, and also missing from the types. */
interface Lifecycle {
  type: 'command_lifecycle';
  command_uuid: string;
  state: 'queued' | 'started' | 'completed' | 'cancelled';
}

export type EngineMessage = SDKMessage | Lifecycle;

export interface HookedCall {
  id: string;
  name: string;
  /** The file that it names. */
  path?: string;
  /** Set if a subagent made the call. */
  agentId?: string;
}

export interface ShellCommand {
  text: string;
  /** Where Claude's shell is. */
  cwd: string;
}

export type HostAsk =
  | ({ kind: 'tool'; name: string; input: Record<string, unknown> } & Omit<
      Parameters<CanUseTool>[2],
      'signal'
    >)
  | ({ kind: 'elicitation' } & ElicitationRequest)
  /** One of Reins's own tools is called. */
  | ({ kind: 'use' } & ToolUse)
  /** Comes before every tool call. An answer of `{}` leaves the decision to Claude. */
  | { kind: 'proceed'; call: HookedCall; command: ShellCommand | undefined }
  /** Comes when a reply's tool calls have all ended, before the model is asked again. */
  | { kind: 'ended'; ids: string[] };

export interface Ready {
  account: AccountInfo;
  models: ModelInfo[];
}

export type ToHost =
  | { type: 'start'; options: Options; tools: ToolSpec[] }
  | { type: 'send'; message: SDKUserMessage }
  | { type: 'control'; id: number; method: keyof Controls; args: unknown[] }
  | { type: 'answer'; id: number; answer: unknown }
  | { type: 'end' };

export type FromHost =
  | ({ type: 'ready' } & Ready)
  | { type: 'message'; message: EngineMessage }
  | { type: 'controlled'; id: number; result?: unknown; error?: string }
  | { type: 'ask'; id: number; ask: HostAsk }
  | { type: 'withdrawn'; id: number }
  | { type: 'failed'; message: string };
