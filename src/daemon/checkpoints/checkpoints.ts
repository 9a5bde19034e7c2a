import { randomUUID } from 'node:crypto';
import { setImmediate as yieldToEvents } from 'node:timers/promises';
import { within } from '../../engines/deadline.ts';
import type { Ask, ToolEvent } from '../../engines/engine.ts';
import { logFailure } from '../../platform/log.ts';
import type { Answer } from '../../protocol/approvals.ts';
import { ReinsError } from '../../protocol/errors.ts';
import type { Database } from '../store/database.ts';
import type { Change, Snapshot } from './change.ts';
import { finishCutShort, Recorder, type Recording } from './recorder.ts';
import { Rewinds } from './rewinds.ts';
import { CheckpointStores, type Lease, type Surroundings } from './stores.ts';
import { ToolLog, type Place } from './tool-log.ts';
import { Turns, type Turn } from './turns.ts';

/** A message waits this long for its checkpoint at most, and then goes without one. */
const PATIENCE_MS = 20_000;
const SWEEP_EVERY_MS = 24 * 3600_000;

interface RunningTurn {
  recorder: Recorder;
  lease: Lease;
  finished?: Promise<Snapshot>;
}

/** Records what changes in a project during each turn, for folders that are in a git repository. */
export class Checkpoints {
  readonly turns: Turns;
  readonly rewinds: Rewinds;
  readonly stores: CheckpointStores;
  readonly #tools = new ToolLog();
  /** The turn that each session is in. */
  readonly #running = new Map<string, RunningTurn>();
  readonly #warmed = new Set<string>();

  constructor(appdata: Database, dataFolder: string, surroundings: Surroundings) {
    this.turns = new Turns(appdata);
    this.rewinds = new Rewinds(appdata, dataFolder);
    this.stores = new CheckpointStores(this, surroundings);
  }

  /** Cleans up now, and then once a day. */
  keepTidy(): void {
    const sweep = (): void =>
      void this.stores.sweep().catch(logFailure('Checkpoints could not be cleaned up'));
    sweep();
    setInterval(sweep, SWEEP_EVERY_MS).unref();
  }

  /** A project's first snapshot reads every file, so it starts while the person types. */
  async warm(cwd: string): Promise<void> {
    if (this.#warmed.has(cwd)) return;
    this.#warmed.add(cwd);
    try {
      using lease = await this.stores.open(cwd);
      await lease?.store.foldersIn((await lease.store.snapshot()).tree);
    } catch (error) {
      logFailure('No checkpoint could be taken', { cwd })(error);
    }
  }

  /** Ends the session's open turn, if it has one, and begins another. It never rejects. */
  async beginTurn(place: Place, rowId: string): Promise<void> {
    const tooLate = new AbortController();
    await this.#patiently(place, this.#begin(place, rowId, tooLate.signal));
    tooLate.abort();
  }

  /** Call when a run is over, also one that a crash ended. It never rejects. */
  async endRun(place: Place): Promise<void> {
    this.#tools.end(place.sessionId, Date.now());
    await this.#patiently(place, this.#finish(place));
    this.#tools.dropOld(this.#running.size > 0);
  }

  follow(place: Place, event: ToolEvent): void {
    this.#tools.follow(place, event);
    if (event.type === 'tool-ended') this.#running.get(place.sessionId)?.recorder.toolEnded();
  }

  /** What changes while the agent waits for an answer is not its doing. */
  async whileAsking<Answered extends Answer | undefined>(
    place: Place,
    { rowId, subagent }: Pick<Ask, 'rowId' | 'subagent'>,
    ask: () => Promise<Answered>,
  ): Promise<Answered> {
    const endWait = this.#tools.wait(place, subagent);
    try {
      const answer = await ask();
      const isAllowed = answer && answer.choice !== 'no';
      if (rowId && !isAllowed) this.#tools.forget(place.sessionId, rowId);
      const running = this.#running.get(place.sessionId);
      if (running && isAllowed) await this.#patiently(place, running.recorder.catchUp());
      // The news of a file that was saved just before the answer may still be waiting to be read.
      await yieldToEvents();
      return answer;
    } finally {
      endWait();
    }
  }

  /** The changes of one of a session's turns, oldest first, also while that turn is running. */
  async changesOf(sessionId: string, { turn }: Turn): Promise<Change[]> {
    const { recorder } = this.#running.get(sessionId) ?? {};
    return recorder?.turn === turn ? recorder.changes() : this.turns.changesOf(turn);
  }

  /** Rejects if the project's checkpoints do not hold it. */
  async readBlob(cwd: string, blob: string): Promise<Buffer> {
    using lease = await this.stores.open(cwd);
    if (!lease) throw new ReinsError('not-found', `${cwd} has no checkpoints.`);
    return await lease.store.objects.git.bytes(['cat-file', 'blob', blob]);
  }

  /** For files that Reins itself writes for a session. Without `paths`, they may be any. */
  async whileWriting(place: Place, write: () => Promise<void>, paths?: string[]): Promise<void> {
    const id = randomUUID();
    this.follow(place, { type: 'tool-started', id, at: Date.now() - 1, paths });
    await write().finally(() => this.follow(place, { type: 'tool-ended', id, at: Date.now() }));
  }

  /** Call after a session has been deleted. */
  async forget({ sessionId, cwd }: Place): Promise<void> {
    await this.rewinds.deleteCopiesOf(sessionId);
    this.#warmed.delete(cwd);
    await this.stores.prune(cwd);
  }

  async #begin(place: Place, rowId: string, tooLate: AbortSignal): Promise<void> {
    const last = await this.#finish(place);
    const lease = await this.stores.open(place.cwd);
    if (!lease) return;
    try {
      const first = last ?? (await lease.store.snapshot());
      tooLate.throwIfAborted();
      const recorder = new Recorder(this.#recordingOf(place, lease), rowId, first);
      this.#running.set(place.sessionId, { recorder, lease });
      await recorder.watching;
    } catch (error) {
      lease[Symbol.dispose]();
      throw error;
    }
  }

  async #finish(place: Place): Promise<Snapshot | undefined> {
    const running = this.#running.get(place.sessionId);
    if (!running) {
      await this.#finishCutShort(place);
      return undefined;
    }
    // A message that lost patience with the first call makes a second one.
    running.finished ??= running.recorder.finish().finally(() => {
      this.#running.delete(place.sessionId);
      running.lease[Symbol.dispose]();
      this.stores
        .pruneIfGrown(running.lease.store)
        .catch(logFailure('Checkpoints could not be cleaned up', { cwd: place.cwd }));
    });
    return running.finished;
  }

  async #finishCutShort(place: Place): Promise<void> {
    if (this.turns.cutShort(place.sessionId).length === 0) return;
    using lease = await this.stores.open(place.cwd);
    if (lease) await finishCutShort(this.#recordingOf(place, lease));
  }

  #recordingOf({ sessionId, cwd }: Place, { store }: Lease): Recording {
    return { place: { sessionId, cwd }, store, tools: this.#tools, turns: this.turns };
  }

  async #patiently({ sessionId, cwd }: Place, work: Promise<unknown>): Promise<void> {
    work.catch(logFailure('No checkpoint could be taken', { sessionId, cwd }));
    await within(PATIENCE_MS, work);
  }
}
