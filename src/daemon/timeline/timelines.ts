import type { RowFact } from '../../engines/engine.ts';
import { ReinsError } from '../../protocol/errors.ts';
import type { RowOf } from '../../protocol/rows.ts';
import type { Database } from '../store/database.ts';
import { RowStore } from './row-store.ts';
import { Timeline } from './timeline.ts';

/** A session's own timeline and those of its subagents. */
export class Timelines {
  readonly #db: Database;
  readonly #sessionId: string;
  readonly #loaded = new Map<string, Timeline>();
  readonly #interrupted: { timeline: Timeline; id: string }[] = [];

  constructor(db: Database, sessionId: string) {
    this.#db = db;
    this.#sessionId = sessionId;
  }

  of(subagent = ''): Timeline {
    const timeline =
      this.#loaded.get(subagent) ??
      new Timeline(new RowStore(this.#db, { sessionId: this.#sessionId, subagent }));
    this.#loaded.set(subagent, timeline);
    return timeline;
  }

  /** For a client's request, which must not create a timeline by naming it. */
  existing(subagent?: string): Timeline {
    if (subagent && !this.subagentRow(subagent)) {
      throw new ReinsError('not-found', `There is no subagent ${subagent} in this session.`);
    }
    return this.of(subagent);
  }

  all(): Timeline[] {
    return this.#db
      .all<{ subagent: string }>(
        'SELECT subagent FROM timelines WHERE sessionId = ?',
        this.#sessionId,
      )
      .map(({ subagent }) => this.of(subagent));
  }

  /** A subagent's row, whichever timeline started it. */
  subagentRow(id: string): RowOf<'subagent'> | undefined {
    return this.all()
      .map((timeline) => timeline.head(id))
      .find((head) => head?.kind === 'subagent');
  }

  apply(fact: RowFact): void {
    const timeline = this.of(fact.subagent);
    switch (fact.type) {
      case 'row':
        return timeline.put(fact.row);
      case 'amend':
        return timeline.amend(fact.id, fact.amend);
      case 'append':
        return timeline.append(fact.id, fact.text);
      case 'withdraw':
        return timeline.withdraw({ id: fact.id });
    }
  }

  /**
   * Call when a run is cut short, before the engine's last reports: it calls those rows failed or
   * declined, and does not get to say so. It may still say that one was done.
   */
  interrupt(): void {
    for (const timeline of this.all()) {
      this.#interrupted.push(...timeline.interrupt().map((id) => ({ timeline, id })));
    }
  }

  /** For rows that another program left running when it went. */
  presumeInterrupted(): void {
    for (const timeline of this.#loaded.values()) timeline.interrupt(true);
  }

  /** Once the engine has said its last: ends what still runs, and says if any row was cut short. */
  close(): boolean {
    this.interrupt();
    const rows = this.#interrupted.splice(0).map(({ timeline, id }) => timeline.head(id));
    return rows.some((row) => row?.status === 'interrupted');
  }
}
