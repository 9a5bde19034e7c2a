/** The parts of Claude's messages that Reins reads. They are much the same live and on disk. */
import type { StructuredPatchHunk } from 'diff';
import type { Entry } from '../engine.ts';

export interface ToolInput {
  command?: string;
  file_path?: string;
  notebook_path?: string;
  content?: string;
  old_string?: string;
  new_string?: string;
  replace_all?: boolean;
  edits?: ToolInput[];
  pattern?: string;
  url?: string;
  query?: string;
  description?: string;
  prompt?: string;
  plan?: string;
  script?: string;
  questions?: {
    question: string;
    header?: string;
    multiSelect?: boolean;
    options?: { label: string; description?: string }[];
  }[];
  todos?: { content: string; status: string }[];
}

export interface ToolCall {
  id: string;
  name: string;
  input: ToolInput;
}

/** What a tool gave, beyond the text that the model saw. */
export interface ToolResult {
  type?: string;
  status?: string;
  interrupted?: boolean;
  backgroundTaskId?: string;
  persistedOutputPath?: string;
  filePath?: string;
  content?: string | Block[];
  structuredPatch?: StructuredPatchHunk[];
  plan?: string;
  answers?: Record<string, string>;
  task?: { id?: string; subject?: string; output?: string };
  taskId?: string;
  statusChange?: { to: string };
}

export interface Block extends Partial<ToolCall> {
  type: string;
  text?: string;
  thinking?: string;
  title?: string;
  tool_name?: string;
  tool_use_id?: string;
  content?: string | Block[];
  is_error?: boolean;
  source?: { media_type?: string; data?: string };
}

export type Content = string | Block[] | undefined;

export function blocksOf(content: Content = []): Block[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : content;
}

export interface ApiError {
  status?: number;
  message?: string;
  formatted?: string;
  error?: ApiError;
}

export interface Attachment {
  type: string;
  prompt?: Content;
  source_uuid?: string;
  commandMode?: string;
  origin?: { kind: string };
  hookName?: string;
  stderr?: string;
  content?: Content;
  message?: string;
  failed?: boolean;
  reason?: string;
}

/** The lines before one, nearest first. */
export type Earlier = () => Iterable<Entry<Line>>;

/** A line of a transcript. A live message has the same fields, under other names where noted. */
export interface Line {
  type: string;
  subtype?: string;
  uuid?: string;
  parentUuid?: string | null;
  cwd?: string;
  aiTitle?: string;
  customTitle?: string;
  sessionId?: string;
  message?: {
    id?: string;
    model?: string;
    content: string | Block[];
    stop_reason?: string | null;
    usage?: Partial<
      Record<`${'input' | 'output' | 'cache_read_input' | 'cache_creation_input'}_tokens`, number>
    >;
  };
  timestamp?: string;
  startTime?: number;
  modelUsage?: Record<string, { costUSD: number }>;
  hasUnknownModelCost?: boolean;
  content?: string;
  /** Live: the index of the open stream block. */
  apiBlockIndex?: number;
  /** Live: `tool_use_result`. */
  toolUseResult?: ToolResult | string;
  /** Live: `aborted`. */
  isAbortedMidStream?: boolean;
  toolCallEnded?: string;
  toolDenialKind?: string;
  userFeedback?: string;
  /** `cli` for Claude's own terminal. */
  entrypoint?: string;
  error?: unknown;
  preventContinuation?: boolean;
  retryAttempt?: number;
  maxRetries?: number;
  compactMetadata?: { trigger?: string; messagesSummarized?: number };
  isApiErrorMessage?: boolean;
  promptSource?: string;
  isMeta?: boolean;
  noCommandRan?: boolean;
  isCompactSummary?: boolean;
  isSidechain?: boolean;
  mergedSendUuids?: string[];
  attachment?: Attachment;
}
