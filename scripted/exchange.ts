/** What the two APIs have in common, so that scripts are followed and played in one place. */
import type { Position } from './position.ts';
import type { Drop, Failure, Hold, Text, ToolStep } from './steps.ts';

export interface Call {
  kind: 'tool';
  name: string;
  input: object | string;
}

/** Something a response does, once its tool steps are spelled for one engine. */
export type Action = Text | Call | Hold | Drop | Failure;

export interface Spelling {
  /** Calls whose results the step depends on. They get a response of their own. */
  first?: Call[];
  actions: Action[];
}

/** The conversation as a request shows it, without the context that an engine adds. */
export type Entry =
  | { kind: 'prompt'; text: string; joinsTurn: boolean }
  | { kind: 'response'; next: Position | undefined; endsTurn: boolean }
  | { kind: 'result'; text: string }
  | { kind: 'summary' };

/** Writes one response in an API's own format. */
export interface Writer {
  refuse(failure: Failure): void;
  begin(): void;
  text(kind: Text['kind'], pieces: AsyncIterable<string>): Promise<void>;
  call(call: Call): void;
  end(): void;
}

/** One request, read and ready to be answered. */
export interface Exchange {
  engine: 'codex' | 'claude';
  model: string;
  effort: string | undefined;
  history: Entry[];
  /** Present when the engine asks for something of its own, which no script answers. */
  aside: { purpose: 'title' | 'compaction' | 'check'; answer: string } | undefined;
  spell: (step: ToolStep) => Spelling;
  writer: (response: Response) => Writer;
}

export interface Response {
  actions: Action[];
  /** Where the script goes on afterwards. */
  next: Position;
}

export function tool(name: string, input: object | string): Call {
  return { kind: 'tool', name, input };
}

export function callsTools({ actions }: Pick<Response, 'actions'>): boolean {
  return actions.some((action) => action.kind === 'tool');
}

/** Constant, so that no conversation grows into a compaction that its test did not ask for. */
export const usage = { input_tokens: 12_000, output_tokens: 200 };

export const summary = 'A scripted summary of the conversation so far.';
