/** The contract between the daemon and an engine. Nothing above this folder knows more. */
import type { Answer, Request } from '../protocol/approvals.ts';
import type { EngineInfo, EngineStatus, Level, Settings } from '../protocol/engines.ts';
import type { Image } from '../protocol/messages.ts';
import type { RowContent } from '../protocol/rows.ts';
import type { Problem, Task } from '../protocol/sessions.ts';

/** What the daemon lends an engine. */
export interface EngineContext {
  /** Marks the engine's processes, so that the next daemon can end what a crash leaves. */
  owner: string;
  /** Holds Reins's secrets. Agents are denied it wherever the engine can enforce that. */
  reinsHome: string;
  /** The environment of the person's login shell. */
  environment(): Promise<NodeJS.ProcessEnv>;
  /** For an engine that has no place of its own for an API key. */
  key: { read(): string | undefined; write(key: string): void };
}

export interface Engine {
  readonly info: EngineInfo;
  /** The files in a project, by relative path, that are loaded only once it is trusted. */
  readonly projectFiles: readonly string[];
  /** Where transcripts are can depend on the login shell's environment. */
  transcripts(): Promise<Transcripts>;
  /** The program to run. Throws `engine-missing` if there is none. */
  binary(): string;
  status(): Promise<EngineStatus>;
  useKey(key: string): Promise<void>;
  /** Starts a run, which is `busy` until it has named its segment. Failures arrive as events. */
  open(spec: RunSpec, listener: RunListener): Run;
  close(): Promise<void>;
}

export interface RunSpec {
  cwd: string;
  trusted: boolean;
  settings: Settings;
  /** The engine's id of the conversation to continue. It is never replaced by a fresh one. */
  resume: string | undefined;
}

/**
 * - `busy`: takes no message, as while starting or compacting.
 * - `turn`: a message joins the running turn.
 * - `background`: tasks are running, and a message starts a turn.
 * - `quiet`: nothing is running, and a message starts a turn.
 */
export type Phase = 'busy' | 'turn' | 'background' | 'quiet';

/** An engine's hold on one session, from idle to idle. */
export interface Run {
  readonly phase: Phase;
  readonly tasks: readonly Task[];
  /** The level that the engine is applying now. */
  readonly level: Level;
  /** Hands a message over. Only a `user` row with its id proves that it arrived. */
  send(message: Outgoing): void;
  /** Applies settings as early as the engine can; at worst they wait for the next run. */
  configure(settings: Settings): void;
  stopTask(taskId: string): Promise<void>;
  /**
   * Ends the turn, its commands and its subagents, within seconds, and never rejects. `released`
   * says that the engine will write no more, so that what its transcript lacks never arrived.
   */
  close(): Promise<{ released: boolean }>;
}

export interface Outgoing {
  operationId: string;
  text: string;
  images: Image[];
}

export interface RunListener {
  emit(event: RunEvent): void;
  /** Whether the proof of a message has been seen. */
  isProved(operationId: string): boolean;
  /** Waits for the person. Gives nothing if `signal` aborts or the run ends first. */
  ask(ask: Ask, signal: AbortSignal): Promise<Answer | undefined>;
}

export interface Ask {
  request: Request;
  /** The row that will show the decision. */
  rowId?: string;
  subagent?: string;
  reason?: string;
  /** The words of a lasting rule. The same words must always mean the same access. */
  rule?: string;
}

/** A change to a timeline, seen live or read from disk. `subagent` names a child's timeline. */
export type RowFact = { subagent?: string } & (
  | { type: 'row'; row: RowContent }
  /** For a record that makes sense only with the row's first, such as a tool's result. */
  | { type: 'amend'; id: string; amend: (row: RowContent) => RowContent }
  /** More text, or more output, for a running row. */
  | { type: 'append'; id: string; text: string }
  | { type: 'withdraw'; id: string }
);

export type RunEvent =
  | RowFact
  /** The phase, the tasks or the level in force may have changed. */
  | { type: 'changed' }
  /** From here on the engine writes this conversation. */
  | { type: 'segment'; engineSessionId: string }
  /** The transcript may hold new proof. It is read before the next event. */
  | { type: 'recorded' }
  /** The model is about to see the message. Its row belongs here, though its proof may be late. */
  | { type: 'taken'; operationId: string }
  /** The proof of a slash command, which may leave no record of its own. */
  | { type: 'executed'; operationId: string }
  | { type: 'refused'; operationId: string; reason: string }
  /** The engine took the message, then let go of it unrecorded. */
  | { type: 'returned'; operationId: string }
  /** Words of the person that the engine can take only as a message, such as why they said no. */
  | { type: 'follow-up'; text: string }
  /** The engine changed level itself, as when a plan is accepted. */
  | { type: 'level'; level: Level }
  | { type: 'turn-failed'; problem: Problem }
  /** The run cannot go on. Without a `problem` it was a crash, and another try may work. */
  | { type: 'ended'; message: string; problem?: Problem['code'] };

export type TranscriptFact =
  | RowFact
  | { type: 'turn'; state: 'begun' | 'finished' | 'aborted' }
  /** Input without an id. Unless a `user` row follows, it may be any message in flight. */
  | { type: 'anonymous-input' };

/** What one parsed line says. It keeps no state, so reading can start at any line. */
export type Reader = (line: unknown, offset: number) => TranscriptFact[];

export interface Transcripts {
  /** The file of a conversation, found by its id, if it has one yet. */
  locate(engineSessionId: string): string | undefined;
  read: Reader;
}
