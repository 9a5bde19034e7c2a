import { posix } from 'node:path';
import { logFailure } from '../../platform/log.ts';
import { attribute, observe, type Observation } from './attribution.ts';
import { BranchSwitches } from './branch-switches.ts';
import type { Change, Snapshot } from './change.ts';
import type { CheckpointStore } from './store.ts';
import { judgeOf, type Place, type ToolLog } from './tool-log.ts';
import type { Turns } from './turns.ts';
import { Watcher } from './watcher.ts';

/** Codex reports a command after it has begun to write, so a change is judged this much later. */
const LATE_REPORT_MS = 2000;
/** How long after a tool, and after any other write, a snapshot is taken. */
const DELAY_MS = { tool: 3000, write: 30_000 };

/** After a crash, what older tools changed since the last save is in doubt. */
const MOST_SAVED_SPANS = 200;

export interface Recording {
  place: Place;
  store: CheckpointStore;
  tools: ToolLog;
  turns: Turns;
}

/** Records who changes which files during one turn. */
export class Recorder {
  readonly turn: number;
  /** Resolves once the project's folders are watched. */
  readonly watching: Promise<void>;
  readonly #recording: Recording;
  readonly #watcher: Watcher;
  readonly #switches: BranchSwitches;
  /** The snapshot up to which the changes are saved. */
  #saved: Snapshot;
  /** What has been observed since, oldest first. */
  readonly #unsaved: Observation[] = [];
  #next: { at: number; timer: NodeJS.Timeout } | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #isOver = false;

  constructor(recording: Recording, rowId: string, first: Snapshot) {
    const { place, store, turns } = recording;
    this.#recording = recording;
    this.#saved = first;
    this.turn = turns.begin(place.sessionId, rowId, first);
    this.#switches = new BranchSwitches(store);
    this.#watcher = new Watcher(place.cwd, first, () => this.#observeIn(DELAY_MS.write));
    this.watching = store.foldersIn(first.tree).then((folders) => this.#watcher.cover(folders));
  }

  /** Keeps what is needed to judge the tool's changes after a crash, and soon saves them. */
  toolEnded(): void {
    if (this.#isOver) return;
    this.#save([]);
    this.#observeIn(this.#watcher.isMissingWrites ? 0 : DELAY_MS.tool);
  }

  /** Where the watcher misses writes, only a snapshot keeps them apart from the next tool's. */
  async catchUp(): Promise<void> {
    if (!this.#watcher.isMissingWrites) return;
    await this.#inOrder(async () => (this.#isOver ? undefined : this.#observe()));
  }

  /** All the changes of the turn so far. The newest may yet be judged otherwise. */
  changes(): Promise<Change[]> {
    return this.#inOrder(async () => {
      if (!this.#isOver) await this.#observe();
      const unsaved = await this.#judge(this.#unsaved);
      return [...this.#recording.turns.changesOf(this.turn), ...unsaved];
    });
  }

  /** Gives the last snapshot, with which the next turn can begin. */
  finish(): Promise<Snapshot> {
    this.#isOver = true;
    clearTimeout(this.#next?.timer);
    return this.#inOrder(async () => {
      await this.#observe().finally(() => this.#watcher.close());
      await this.#saveUpTo(this.#unsaved.length, true);
      return this.#saved;
    });
  }

  #observeIn(delay: number): void {
    const at = Date.now() + delay;
    if (this.#isOver || (this.#next && this.#next.at <= at)) return;
    clearTimeout(this.#next?.timer);
    const timer = this.#later(delay, async () => {
      this.#next = undefined;
      if (this.#watcher.mayHaveNews) await this.#observe();
    });
    this.#next = { at, timer };
  }

  async #observe(): Promise<void> {
    const { store } = this.#recording;
    const from = this.#unsaved.at(-1)?.snapshot ?? this.#saved;
    const to = await store.snapshot();
    const sightings = this.#watcher.take(to.at);
    const observation = await observe(store, [from, to], sightings, await this.#switches.take());
    this.#unsaved.push(observation);
    if (this.#isOver) return;
    this.#later(LATE_REPORT_MS, () => this.#saveUpTo(this.#unsaved.indexOf(observation) + 1));
    const present = observation.files.filter(({ after }) => after);
    await this.#watcher.cover(new Set(present.map(({ path }) => posix.dirname(path))));
  }

  async #saveUpTo(count: number, isLast = false): Promise<void> {
    const observations = this.#unsaved.slice(0, count);
    const changes = await this.#judge(observations);
    const upTo = observations.at(-1)?.snapshot ?? this.#saved;
    if (isLast) this.#recording.turns.save(this.turn, changes, undefined);
    else if (changes.length > 0) this.#save(changes, upTo);
    this.#saved = upTo;
    this.#unsaved.splice(0, count);
  }

  #save(changes: Change[], snapshot = this.#saved): void {
    const { tools, turns } = this.#recording;
    turns.save(this.turn, changes, {
      snapshot,
      spans: tools.since(snapshot.at).slice(-MOST_SAVED_SPANS),
    });
  }

  async #judge(observations: Observation[]): Promise<Change[]> {
    const { place, store, tools } = this.#recording;
    const judge = judgeOf(place, tools.since(this.#saved.at - LATE_REPORT_MS));
    return (await Array.fromAsync(observations, (one) => attribute(store, one, judge))).flat();
  }

  #later(delay: number, work: () => Promise<void>): NodeJS.Timeout {
    const { sessionId } = this.#recording.place;
    const run = (): void =>
      void this.#inOrder(async () => (this.#isOver ? undefined : work())).catch(
        logFailure('A checkpoint during a turn failed', { sessionId }),
      );
    return setTimeout(run, delay).unref();
  }

  #inOrder<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#queue.then(work);
    this.#queue = result.catch(() => undefined);
    return result;
  }
}

/** Ends the turns that a crash left open. What no finished tool accounts for is in doubt. */
export async function finishCutShort({ place, store, turns }: Recording): Promise<void> {
  for (const { turn, open } of turns.cutShort(place.sessionId)) {
    const finished = open.spans.filter(({ kind, to }) => kind === 'waiting' || to !== undefined);
    const judge = judgeOf(place, finished);
    const isStored = (await store.objects.sizesOf([open.snapshot.tree])).size > 0;
    const now = await store.snapshot();
    const observation = await observe(store, [isStored ? open.snapshot : now, now], new Map());
    const changes = await attribute(store, observation, (path, moment) =>
      judge(path, moment) === 'agent' ? 'agent' : 'unsure',
    );
    turns.save(turn, changes, undefined);
  }
}
