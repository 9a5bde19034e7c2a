import { existsSync } from 'node:fs';
import { setImmediate as yieldToRequests } from 'node:timers/promises';
import type { Engine, RowFact, Transcripts } from '../../engines/engine.ts';
import { ReinsError } from '../../protocol/errors.ts';
import type { UsageFact } from '../accounts/usage.ts';
import type { Database } from '../store/database.ts';
import type { Timelines } from '../timeline/timelines.ts';
import { Follower, type Source } from './follower.ts';

/** What a history needs of its session. */
export interface Owner {
  readonly sessionId: string;
  readonly engine: Engine;
  readonly timelines: Timelines;
  /** The engine's ids of its segments, oldest first. */
  segments(): string[];
  /** The one that the next run would continue. */
  currentSegment(): string | null;
  isOwnRun(): boolean;
  apply(fact: RowFact): void;
  count(usage: UsageFact, isChild: boolean): void;
}

/** Holds one session's timelines to its transcripts, whoever writes those. */
export class History {
  /** Another program, such as a terminal, has the session open. */
  elsewhere = false;
  /** Known once the login shell has answered. */
  transcripts: Transcripts | undefined;
  readonly #owner: Owner;
  readonly #db: Database;
  readonly #followers = new Map<string, Follower>();
  #isWaitingElsewhere = false;
  readonly #closed = new AbortController();

  constructor(owner: Owner, db: Database) {
    this.#owner = owner;
    this.#db = db;
    // A follower tells the timeline whether older rows are still to be read.
    this.#segments();
  }

  /** Of the last segment that has an id. */
  get current(): Follower | undefined {
    return this.#segments().at(-1);
  }

  /** What the program that has the session open is doing, unless it is idle. */
  get statusElsewhere(): 'working' | 'waiting' | undefined {
    if (!this.elsewhere) return undefined;
    if (this.#isWaitingElsewhere || this.#owner.timelines.of().hasOpenQuestion) return 'waiting';
    const turn = this.current?.progress.turn ?? 'begun';
    return turn === 'begun' ? 'working' : undefined;
  }

  async ready(): Promise<Transcripts> {
    this.transcripts ??= await this.#owner.engine.transcripts();
    this.#closed.signal.throwIfAborted();
    return this.transcripts;
  }

  /** Reads to the end before returning, for the little that Reins's own run adds. */
  readNow(): void {
    const follower = this.current;
    while (follower?.readNewer());
  }

  /** Reads what was added since the last time. Reins's own run has its own moments for that. */
  async catchUp(): Promise<void> {
    const transcripts = await this.ready();
    const current = this.#owner.currentSegment();
    for (const follower of new Set([...this.#segments(), ...this.#followers.values()])) {
      const { isChild, name } = follower.source;
      const wasRead = follower.progress.end > 0;
      follower.isLeftBehind = wasRead && !isChild && name !== current;
      await this.#repeat(() => !this.#owner.isOwnRun() && follower.readNewer());
      if (follower.progress.hasGaps) await this.#readAgain(follower);
    }
    const id = !this.#owner.isOwnRun() && this.current?.source.name;
    const isOpen = !!id && transcripts.openElsewhere(id).has(id);
    this.elsewhere = isOpen;
    // The program may have finished its turn, and gone, since the file was read.
    if (id && !isOpen && this.current?.progress.turn === 'begun') this.readNow();
    this.#endOrphanedRows();
    const turn = this.current?.progress.turn ?? 'begun';
    this.#isWaitingElsewhere = isOpen && (await transcripts.waitsElsewhere(id, turn));
    this.#closed.signal.throwIfAborted();
  }

  /** Once the engine of Reins's own run has said its last. */
  async readEndOfRun(crashed: boolean): Promise<void> {
    await this.ready();
    const follower = this.current;
    const streamed = (crashed && follower?.replaceLastTurn()) || [];
    await this.#repeat(() => follower?.readNewer() === true);
    for (const row of streamed) this.#owner.timelines.of().put(row);
  }

  /** Reads what a page before this position needs. By default that is the newest. */
  async fill(subagent: string | undefined, before?: number): Promise<void> {
    const timeline = this.#owner.timelines.existing(subagent);
    const follower = subagent ? this.#child(subagent) : this.#segments()[0];
    await this.catchUp();
    await this.#repeat(() => timeline.lacksRowsBefore(before) && follower?.readOlder() === true);
    this.#endOrphanedRows();
    if (subagent && timeline.isEmpty && !follower?.source.locate()) this.#showAnswerOf(subagent);
  }

  /** Reads older rows until `isFarEnough`, or until there are none. */
  async readBackTo(isFarEnough: () => boolean): Promise<void> {
    const [first] = this.#segments();
    await this.#repeat(() => !isFarEnough() && first?.readOlder() === true);
  }

  /** Reads all that is left, subagents included, and awaits `between` its steps. */
  async readAll(between: (bytesLeft: number) => Promise<void>): Promise<void> {
    const readOlder = (follower: Follower): Promise<void> =>
      this.#repeat(
        () => follower.readOlder(),
        () => between(this.#segments()[0]?.progress.start ?? 0),
      );
    const readAgain = (follower: Follower): Promise<void> =>
      this.#readAgain(follower, () => between(0));
    await this.catchUp();
    for (const follower of this.#segments()) {
      await readOlder(follower);
      await readAgain(follower);
    }
    // A Set's loop also visits the subagents that subagents are found to have started.
    const subagents = new Set(this.#owner.timelines.of().subagents());
    for (const subagent of subagents) {
      const child = this.#child(subagent);
      await this.#repeat(() => !this.#owner.isOwnRun() && child.readNewer());
      await readOlder(child);
      await readAgain(child);
      for (const id of this.#owner.timelines.of(subagent).subagents()) subagents.add(id);
    }
    this.#endOrphanedRows();
  }

  async removeTranscripts(): Promise<void> {
    const transcripts = await this.ready();
    const present = this.#owner.segments().filter((id) => transcripts.locate(id));
    await this.catchUp();
    if (this.elsewhere)
      throw new ReinsError(
        'conflict',
        'This session is open in a terminal or another program. Close it there first.',
      );
    // A later one may be a fork, which needs the one before.
    for (const id of [...new Set(present)].toReversed()) await transcripts.remove(id);
  }

  /** Any reading that is under way fails at its next step. */
  close(reason: Error): void {
    this.#closed.abort(reason);
  }

  async #readAgain(follower: Follower, between?: () => Promise<void>): Promise<void> {
    using steps = follower.readAgain();
    await this.#repeat(() => !steps.next().done, between);
  }

  async #repeat(
    step: () => boolean,
    between: () => Promise<void> = yieldToRequests,
  ): Promise<void> {
    for (;;) {
      this.#closed.signal.throwIfAborted();
      if (!step()) return;
      await between();
    }
  }

  #endOrphanedRows(): void {
    if (this.elsewhere || this.#owner.isOwnRun()) return;
    this.#owner.timelines.presumeInterrupted();
    const { current } = this;
    current?.unfinishedTurn.report(current.progress);
  }

  /** A subagent's own file is easily lost in copying, but its parent was given its answer. */
  #showAnswerOf(subagent: string): void {
    const { timelines } = this.#owner;
    const row = timelines
      .all()
      .map((parent) => parent.content(subagent))
      .find(Boolean);
    if (row?.kind !== 'subagent' || row.status === 'running' || !row.output) return;
    const id = `${subagent}:answer`;
    timelines.of(subagent).put({ id, kind: 'assistant', status: 'done', text: row.output });
  }

  #segments(): Follower[] {
    return this.#owner
      .segments()
      .map((name, index) =>
        this.#follower({ name, isChild: false, mayBeCopy: index > 0 }, (transcripts) =>
          transcripts.locate(name),
        ),
      );
  }

  #child(name: string): Follower {
    let path: string | undefined;
    return this.#follower({ name, isChild: true, mayBeCopy: false }, (transcripts) => {
      const parents = this.#owner.segments().flatMap((id) => transcripts.locate(id) ?? []);
      if (!path || !existsSync(path))
        path = parents.map((parent) => transcripts.locateChild(parent, name)).find(Boolean);
      return path;
    });
  }

  #follower(
    { name, isChild, mayBeCopy }: Pick<Source, 'name' | 'isChild' | 'mayBeCopy'>,
    pathIn: (transcripts: Transcripts) => string | undefined,
  ): Follower {
    const known = this.#followers.get(name);
    if (known) return known;
    const owner = this.#owner;
    const subagent = isChild ? name : undefined;
    const locate: Source['locate'] = () => {
      const { transcripts } = this;
      const path = transcripts && pathIn(transcripts);
      return transcripts && path ? { path, transcripts } : undefined;
    };
    const follower = new Follower(
      { sessionId: owner.sessionId, name, isChild, mayBeCopy, locate },
      {
        db: this.#db,
        timeline: owner.timelines.of(subagent),
        apply: (fact) => owner.apply({ ...fact, subagent }),
        count: (usage) => owner.count(usage, isChild),
        isOwnRun: () => owner.isOwnRun(),
      },
    );
    this.#followers.set(name, follower);
    return follower;
  }
}
