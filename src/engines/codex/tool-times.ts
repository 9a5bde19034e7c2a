/**
 * Works out when a thread's tools may have written files. Codex announces a command up to 150 ms
 * after starting it, by when a short one is over, and never announces one that its sandbox stopped
 * at once. Its rollout file has the time of the model's call, which is before either.
 *
 * On a busy computer a notification is sent well after the fact, so the time at which it was sent
 * is used only where Codex gives no other.
 */
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import type { ToolEvent } from '../engine.ts';
import type { Item, Notification } from './frames.ts';
import { rowId } from './items.ts';

const TAIL_BYTES = 512_000;
/** How long before its announcement a command can have started: at most, and as a rule. */
const HEAD_START_MS = { most: 2000, usual: 200 };
const CALL =
  /^\{"timestamp":"([^"]+)"[^{\n]*\{"type":"(?:function_call|custom_tool_call|local_shell_call)".*$/gm;
const ANSWER = /^\{"timestamp":"([^"]+)"[^{\n]*\{"type":"(?:function|custom_tool)_call_output"/gm;
/** These calls wait for a command that an earlier call started. */
const WAITS = /"name":"(wait|write_stdin)"|tools\.write_stdin/;
const RUNS = /"name":"exec_command"|tools\.exec_command/;

export class ToolTimes {
  /** The thread's rollout file. */
  path: string | undefined;
  readonly #subagent: string | undefined;
  readonly #running = new Set<string>();
  /** When the model was last asked. Its calls since then make up one round. */
  #roundBegan = Date.now();
  #roundHasCommand = false;

  constructor(subagent: string | undefined) {
    this.#subagent = subagent;
  }

  follow({ method, params, emittedAtMs: at = Date.now() }: Notification): ToolEvent[] {
    if (method === 'item/started')
      return this.#start(
        rowId(params.turnId, params.item.id),
        params.item,
        params.startedAtMs ?? at,
      );
    if (method === 'item/completed')
      return this.#end([rowId(params.turnId, params.item.id)], params.completedAtMs ?? at);
    // Usage is reported once every call has its answer. A command that goes on is in the background.
    if (method === 'thread/tokenUsage/updated') return this.#endRound(at);
    // An interrupted command runs on until it is ended, and then completes.
    if (method === 'turn/completed' && params.turn.status !== 'interrupted')
      return this.#endRound(at);
    return [];
  }

  #start(id: string, item: Item, at: number): ToolEvent[] {
    const started = { type: 'tool-started', id, at, subagent: this.#subagent } as const;
    if (!['fileChange', 'mcpToolCall', 'commandExecution'].includes(item.type)) return [];
    this.#running.add(id);
    if (item.type === 'fileChange') {
      const paths = item.changes.flatMap(({ path, kind }) => [path, kind.move_path ?? path]);
      // Outside the sandbox, a patch can be written within the millisecond in which it starts.
      return [{ ...started, at: at - 1, paths }];
    }
    if (item.type === 'mcpToolCall') return [started];
    this.#roundHasCommand = true;
    const calledAt = this.#inRound(tailOf(this.path), CALL, at)[0]?.at ?? at - HEAD_START_MS.usual;
    return [{ ...started, at: Math.max(calledAt, at - HEAD_START_MS.most) }];
  }

  #end(ids: string[], at: number): ToolEvent[] {
    return ids
      .filter((id) => this.#running.delete(id))
      .map((id) => ({ type: 'tool-ended', id, at }));
  }

  #endRound(reportedAt: number): ToolEvent[] {
    const tail = tailOf(this.path);
    const at = this.#inRound(tail, ANSWER, reportedAt).at(-1)?.at ?? reportedAt;
    const unannounced = this.#inRound(tail, CALL, at).find(
      ({ line }) => WAITS.test(line) || (!this.#roundHasCommand && RUNS.test(line)),
    );
    const events: ToolEvent[] = [];
    if (unannounced) {
      const id = `${this.#subagent ?? ''}@${unannounced.at}`;
      this.#running.add(id);
      events.push({ type: 'tool-started', id, at: unannounced.at, subagent: this.#subagent });
    }
    this.#roundBegan = at;
    this.#roundHasCommand = false;
    return [...events, ...this.#end([...this.#running], at)];
  }

  /** This round's records of one kind. Codex may be ahead, and have written the next round's too. */
  #inRound(tail: string, kind: RegExp, until: number): { at: number; line: string }[] {
    return [...tail.matchAll(kind)]
      .map(([line, time = '']) => ({ at: Date.parse(time), line }))
      .filter(({ at }) => at > this.#roundBegan && at <= until);
  }
}

/** Gives nothing for a file that is not there yet. */
function tailOf(path = ''): string {
  let file: number | undefined;
  try {
    file = openSync(path, 'r');
    const { size } = fstatSync(file);
    const tail = Buffer.allocUnsafe(Math.min(size, TAIL_BYTES));
    return tail.toString('latin1', 0, readSync(file, tail, 0, tail.length, size - tail.length));
  } catch {
    return '';
  } finally {
    if (file !== undefined) closeSync(file);
  }
}
