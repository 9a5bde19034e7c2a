/** The contract between the daemon and an engine. Nothing above this folder knows more. */
import type { AccountKind, Limit, SignInStep, UsageRow } from '../protocol/accounts.ts';
import type { Answer, Request } from '../protocol/approvals.ts';
import type { Command, EngineInfo, EngineStatus, Level, Settings } from '../protocol/engines.ts';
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
  /** The home folder of each sign-in that was added for an engine. */
  accountFolders(engine: string): string[];
  /** Whether some secret can be read from the files in `reinsHome` alone. */
  hasKeysOutsideKeychain(): boolean;
  reportLimits(accountId: string, limits: Limit[]): void;
  reportSignIn(accountId: string): void;
  /** The API key that the person gave Reins for the engine's own account. */
  key: {
    read(): Promise<string | undefined>;
    write(key: string): void;
    /** Says whether there was one. */
    remove(): boolean;
  };
}

/** An added account. Without one, an engine uses the computer's own. */
export interface Credentials {
  accountId: string;
  kind: AccountKind;
  /** Its own home for the engine. */
  folder: string;
  /** Rejects if the keychain is locked. */
  readKey(): Promise<string | undefined>;
  baseUrl: string | null;
  model: string | null;
}

export interface Engine {
  readonly info: EngineInfo;
  /** A conversation stays with its first model provider, so only a copy can move to another account. */
  readonly pinsProvider: boolean;
  /** The files in a project, by relative path, that are loaded only once it is trusted. */
  readonly projectFiles: readonly string[];
  /** The files and folders that hold its settings, sign-ins and transcripts. */
  ownPaths(environment: NodeJS.ProcessEnv): string[];
  /** Where transcripts are can depend on the login shell's environment. */
  transcripts(): Promise<Transcripts>;
  /** The program to run. Throws `engine-missing` if there is none. */
  binary(): string;
  /** The command that continues a conversation in a terminal, from the project's folder. */
  resumeCommand(spec: RunSpec & { resume: string }): Promise<string>;
  status(account?: Credentials): Promise<EngineStatus>;
  signIn(account: Credentials | undefined, withCode: boolean): Promise<SignInStep>;
  /** The least request that a model provider must answer. */
  trial(provider: Credentials, key: string | undefined): globalThis.Request;
  /** Lets go of an account that is being removed, and saves any transcripts in its folder. */
  retire(account: Credentials): Promise<void>;
  useKey(key: string): Promise<void>;
  /** The project's and the person's own commands and skills. */
  commands(spec: RunSpec): Promise<Command[]>;
  /** Copies the conversation `spec.resume` up to a cut, or whole, and gives the copy's id. */
  fork(spec: RunSpec & { resume: string }, title: string, cut?: string): Promise<string>;
  /** Starts a run, which is `busy` until it has named its segment. Failures arrive as events. */
  open(spec: RunSpec, listener: RunListener): Run;
  close(): Promise<void>;
}

export interface RunSpec {
  cwd: string;
  trusted: boolean;
  settings: Settings;
  account?: Credentials | undefined;
  tools?: ToolSpec[];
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

/** One of Reins's own tools, in the namespace `reins`. */
export interface ToolSpec {
  name: string;
  description: string;
  inputSchema: Record<string, unknown>;
}

export interface ToolUse extends Pick<Ask, 'rowId' | 'subagent'> {
  name: string;
  input: unknown;
}

/** Never both: in code mode Codex would join them into one string. */
export type ToolOutput = { text: string; failed?: boolean } | { image: Image };

export interface Outgoing {
  operationId: string;
  text: string;
  images: Image[];
}

export interface RunListener {
  emit(event: RunEvent): void;
  /** Whether the proof of a message has been seen. */
  isProved(operationId: string): boolean;
  /** Never rejects. The daemon does any asking, so the engine must do none. */
  useTool(use: ToolUse, signal: AbortSignal): Promise<ToolOutput>;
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

/**
 * The time in which a tool may write files, so that a rewind can tell the agent's changes from
 * others'. It may be reported late. A command's time ends when the agent stops waiting for it.
 */
export type ToolEvent = { id: string; at: number } & (
  | {
      type: 'tool-started';
      subagent?: string;
      /** The files that an edit writes. A command has none, and may write any. */
      paths?: string[];
    }
  | { type: 'tool-ended' }
);

export type RunEvent =
  | RowFact
  | ToolEvent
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
  | { type: 'context'; used: number; size: number }
  | { type: 'turn-failed'; problem: Problem }
  /** The run cannot go on. Without a `problem` it was a crash, and another try may work. */
  | { type: 'ended'; message: string; problem?: Problem['code'] };

export type TurnState = 'begun' | 'finished' | 'aborted';

export type TranscriptFact =
  | RowFact
  | { type: 'image'; imageId: string; image: Image }
  | { type: 'turn'; state: TurnState }
  /** `id` is the same in every copy of the conversation. A later report may add to `output`. */
  | ({ type: 'usage'; id: string; time: string | undefined; model: string | undefined } & Omit<
      UsageRow,
      'name'
    >)
  /**
   * Input without an id. Unless a `user` row follows, it may be a message in flight. `text` is given
   * if the record is known to be one whole message.
   */
  | { type: 'anonymous-input'; text?: string }
  /** The conversation goes on from an earlier place: lines from `offset` to this one are abandoned. */
  | { type: 'branch'; offset: number };

/**
 * Raise this when a reader makes other rows of the same lines. Transcripts that an older version
 * has read are then read again, in the background.
 */
export const READER_VERSION = 4;

/** A parsed line, and the byte at which it starts. */
export interface Entry<Line = unknown> {
  line: Line;
  offset: number;
}

export interface Reader {
  /** What a line says, given the lines before it, nearest first. So reading can start anywhere. */
  read(entry: Entry, earlier: () => Iterable<Entry>): TranscriptFact[];
  /** False for an old format, whose rows cannot be matched with those that were seen live. */
  readonly hasLiveIds: boolean;
}

/** What the list of sessions shows of a transcript. */
export interface Description {
  cwd: string;
  /** From a person's naming of it, the engine's summary, or else the first message. */
  title: { text: string; source: 'named' | 'summary' | 'prompt' };
}

/** As much of a transcript as describing it may cost. Lines are parsed only as they are taken. */
export interface Sample<Line = unknown> {
  first: Iterable<Entry<Line>>;
  /** The lines near the end, and then near the start, that hold this text. */
  holding(text: string): Iterable<Entry<Line>>;
}

/** The lines of a conversation, of which those before `cut` count, or else all. */
export interface Stretch<Line = unknown> {
  firstLine: Line;
  lines: Iterable<Entry<Line>>;
  cut: string | undefined;
}

export interface NameList {
  path: string;
  /** Each name, by the id of its conversation. */
  read(): ReadonlyMap<string, Description['title']>;
}

/** One engine's transcripts on this computer, whoever wrote them. */
export interface Transcripts {
  /** Where they are: each folder, and how many folders deep within it. */
  readonly folders: { path: string; depth: number }[];
  /** The conversation that a file in those folders belongs to, if it is a transcript. */
  idOf(path: string): string | undefined;
  /** The file that a conversation is written to, if it has one. */
  locate(engineSessionId: string): string | undefined;
  /** The file of the subagent with this row, in the conversation whose file is `path`. */
  locateChild(path: string, rowId: string): string | undefined;
  /**
   * For a file that does not stand alone: the one whose first `length` bytes come before it. That
   * one may have a base too, whose bytes `length` does not count.
   */
  baseOf(firstLine: unknown): { path: string; length: number } | undefined;
  /** Whether a conversation has dropped its last turns, and moved to this file from the other. */
  supersedes?(fileName: string, other: string): boolean;
  reader(firstLine: unknown): Reader;
  /** For `fork`: the place just before this message, if it began a turn. */
  cutBefore(message: Entry, earlier: Iterable<Entry>): string | undefined;
  /** Writes a new conversation that holds these in order, and gives its id. */
  join?(stretches: Stretch[]): string;
  /** Nothing for a subagent's file, or one without a conversation. */
  describe(firstLine: unknown, sample: Sample): Description | undefined;
  /** When a line was written, in epoch milliseconds. */
  timeOf(line: unknown): number | undefined;
  /** For an engine that keeps the names of conversations outside their transcripts. */
  readonly names?: NameList;
  /** The conversations that other programs have open right now. Naming one may save work. */
  openElsewhere(only?: string): Set<string>;
  /** Whether the program that has a conversation open is known to wait for the person. */
  waitsElsewhere(engineSessionId: string, turn: TurnState): boolean | Promise<boolean>;
  /** The files and folders that a resume needs, if the engine deletes them after a while. */
  perishable(path: string): string[];
  remove(engineSessionId: string): Promise<void>;
}
