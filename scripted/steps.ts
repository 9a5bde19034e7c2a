/** The words of a script. Each means the same to both engines unless its comment says otherwise. */

export interface Question {
  question: string;
  header?: string;
  /** Claude needs two to four. */
  options: (string | { label: string; description: string })[];
  /** Claude only. */
  multiSelect?: boolean;
}

export interface ChecklistItem {
  text: string;
  status: 'pending' | 'in_progress' | 'completed';
}

export interface Pace {
  /** The pause after each piece. */
  gapMs?: number;
  /** Characters in each streamed piece. */
  pieceLength?: number;
}

/** The response stands still until `work` is done. */
export interface Hold {
  kind: 'hold';
  work: () => Promise<unknown> | void;
}

export interface Gate extends Hold {
  /** Settles when a response first gets here. */
  reached: Promise<void>;
  /** Lets every response through, now and later. */
  open: () => void;
}

export type FailureKind = 'auth' | 'usage-limit' | 'server';

export interface Text extends Pace {
  kind: 'say' | 'think';
  parts: (string | Hold | Drop)[];
}

export interface Drop {
  kind: 'drop';
  spent: boolean;
}

export interface Failure {
  kind: 'fail';
  status: number;
  reason: FailureKind;
  remaining: number;
}

/** Steps that each engine spells with tools of its own. */
export type ToolStep =
  | { kind: 'run'; command: string; escalate?: boolean; background?: boolean }
  | { kind: 'read'; path: string }
  | { kind: 'write'; path: string; content: string }
  | { kind: 'edit'; path: string; oldText: string; newText: string }
  | { kind: 'ask'; questions: Question[] }
  | { kind: 'ask-later'; question: Question }
  | { kind: 'plan'; text: string }
  | { kind: 'checklist'; items: ChecklistItem[] }
  | { kind: 'subagent'; prompt: string; background?: boolean }
  | { kind: 'mcp'; server: string; tool: string; args: object }
  | { kind: 'call'; name: string; input: object | string };

export type Step = Text | Hold | Drop | Failure | ToolStep;

/** One model response. The turn ends with the first reply that uses no tool. */
export type Reply = Step[];

/** A gate or a drop among the parts takes effect in the middle of this one message. */
export function say(text: string | Text['parts'], pace?: Pace): Text {
  return { kind: 'say', parts: [text].flat(), ...pace };
}

export function think(text: string | Text['parts'], pace?: Pace): Text {
  return { kind: 'think', parts: [text].flat(), ...pace };
}

/**
 * `escalate` forces an approval in Codex; in Claude the command itself decides. Codex waits 30
 * seconds at most for a command, then goes on as if it had been started with `background`.
 */
export function run(command: string, options?: { escalate?: boolean; background?: boolean }): Step {
  return { kind: 'run', command, ...options };
}

/** Codex has no tool for this and runs `cat`. */
export function read(path: string): Step {
  return { kind: 'read', path };
}

export function write(path: string, content: string): Step {
  return { kind: 'write', path, content };
}

export function edit(path: string, oldText: string, newText: string): Step {
  return { kind: 'edit', path, oldText, newText };
}

/** Blocks the turn until it is answered. Codex allows it in plan mode only. */
export function ask(questions: Question | Question[]): Step {
  return { kind: 'ask', questions: [questions].flat() };
}

/** A question that the turn does not wait for. Claude and gpt-5.5 can only say it as text. */
export function askLater(question: string | Question): Step {
  return {
    kind: 'ask-later',
    question: typeof question === 'string' ? { question, options: [] } : question,
  };
}

/** Needs plan mode. Codex's turn ends here; Claude's goes on once the plan is answered. */
export function plan(text: string): Step {
  return { kind: 'plan', text };
}

/** The whole list as it now stands. A bare string is a pending item. */
export function checklist(items: (string | ChecklistItem)[]): Step {
  return {
    kind: 'checklist',
    items: items.map((item) =>
      typeof item === 'string' ? { text: item, status: 'pending' } : item,
    ),
  };
}

/** `prompt` selects the child's script, as a person's prompt would. */
export function subagent(prompt: string, options?: { background?: boolean }): Step {
  return { kind: 'subagent', prompt, ...options };
}

export function mcp(server: string, tool: string, args: object = {}): Step {
  return { kind: 'mcp', server, tool, args };
}

/**
 * A tool call exactly as given. For Codex, `namespace.name` names a tool in a namespace, and a
 * string input makes it a free-form call such as `exec`.
 */
export function call(name: string, input: object | string = {}): Step {
  return { kind: 'call', name, input };
}

/** Refuses the request, so it belongs first in its reply. After `times` refusals it is skipped. */
export function fail(status: number, kind?: FailureKind, { times = Infinity } = {}): Step {
  const usual: Record<number, FailureKind> = { 401: 'auth', 429: 'usage-limit' };
  return { kind: 'fail', status, reason: kind ?? usual[status] ?? 'server', remaining: times };
}

/**
 * Cuts the connection, once. Codex fails the turn. Claude asks again and gets the same reply, or
 * the next one if a whole message or call had already arrived.
 */
export function drop(): Drop {
  return { kind: 'drop', spent: false };
}

/** Holds the response at this point, so that a test can act at a known moment. */
export function gate(): Gate {
  const reached = Promise.withResolvers<void>();
  const opened = Promise.withResolvers<void>();
  return {
    kind: 'hold',
    reached: reached.promise,
    open: () => opened.resolve(),
    work() {
      reached.resolve();
      return opened.promise;
    },
  };
}

/** Does something outside the engine when the response gets here. */
export function meanwhile(work: Hold['work']): Hold {
  return { kind: 'hold', work };
}

export function optionsOf({ options }: Question): { label: string; description: string }[] {
  return options.map((option) =>
    typeof option === 'string' ? { label: option, description: option } : option,
  );
}
