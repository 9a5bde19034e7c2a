/** The parts of a rollout's lines that Reins reads, in all the versions that it knows. */
import type { Entry } from '../engine.ts';
import type { Change, TurnError, WebAction } from './frames.ts';

export type StoredChanges = Record<
  string,
  Change['kind'] & { content?: string; unified_diff?: string }
>;

export interface Content {
  type?: string;
  text?: string;
  image_url?: string;
}

/** An item on disk has the API's fields in snake case, and these in another shape. */
export interface StoredItem {
  type: string;
  id?: string;
  content?: Content[];
  summary_text?: string[];
  kind?: string;
  path?: string;
  user_facing_hint?: string;
  agent_path?: string;
  agent_thread_id?: string;
  raw_content?: string[];
  cwd?: string;
  tool?: string;
  duration?: { secs: number; nanos: number };
  changes?: StoredChanges;
}

export interface Tokens {
  input_tokens: number;
  cached_input_tokens?: number;
  output_tokens: number;
}

export interface Payload {
  type?: string;
  thread_id?: string;
  turn_id?: string;
  internal_chat_message_metadata_passthrough?: { turn_id?: string; content_item_kinds?: string[] };

  // What a response used.
  response_id?: string;
  model?: string;
  usage?: Tokens;
  info?: { total_token_usage: Tokens; last_token_usage: Tokens } | null;

  // The first line.
  id?: string;
  cwd?: string;
  source?: string | { subagent?: unknown } | null;
  history_mode?: string;
  history_base?: { thread_id: string; end_byte_offset: number };
  subagent_history_start_ordinal?: number;

  // Events.
  item?: StoredItem;
  error?: TurnError | null;
  message?: string;
  text?: string;
  client_id?: string;
  images?: string[] | null;
  changes?: StoredChanges;
  success?: boolean;
  status?: string;
  stderr?: string;
  num_turns?: number;
  local_images?: string[] | null;
  phase?: string | null;
  reason?: string;
  last_agent_message?: string | null;
  rate_limits?: {
    primary?: { used_percent?: number } | null;
    secondary?: { used_percent?: number } | null;
    rate_limit_reached_type?: string | null;
  } | null;
  /** A generated picture in base64, or how an MCP call ended. */
  result?: string | { Err?: string; Ok?: { isError?: boolean } };

  // What the model saw and said.
  role?: string;
  author?: string;
  revised_prompt?: string;
  content?: Content[];
  call_id?: string;
  name?: string;
  arguments?: string;
  input?: string;
  action?: WebAction & { command?: string[] };
  output?: string | Content[];
}

export interface Line {
  type?: string;
  timestamp?: string;
  ordinal?: number;
  payload?: Payload;
}

/** The lines before one, nearest first. */
export type Earlier = () => Iterable<Entry<Line>>;

export function payloadsIn(earlier: Earlier): IteratorObject<Payload> {
  return Iterator.from(earlier()).map(({ line }) => line.payload ?? {});
}

/** A model can write anything where JSON belongs. */
export function parse<T>(json = ''): Partial<T> {
  if (!json.startsWith('{')) return {};
  try {
    return JSON.parse(json) as T;
  } catch {
    return {};
  }
}
