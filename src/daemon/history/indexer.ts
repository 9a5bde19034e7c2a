import { setImmediate as yieldToRequests } from 'node:timers/promises';
import { Store } from '../../client/store.ts';
import { log } from '../../platform/log.ts';
import type { Indexing } from '../../protocol/search.ts';
import type { SearchIndex } from '../search/search-index.ts';
import type { Sessions } from '../sessions/sessions.ts';
import type { Database } from '../store/database.ts';

/** Whoever has just started Reins, or a run that has just changed a file, comes first. */
const DELAY_MS = 1500;
/** Long enough for a session to be read and drawn. */
const MAKE_WAY_MS = 200;
const COUNT_LEFT =
  'SELECT count(*) AS sessions, total(size) AS bytes FROM files WHERE unreadIn IS NOT NULL';
const DONE: Indexing = { sessionsLeft: 0, percent: 100 };

interface Left {
  sessions: number;
  bytes: number;
}

/** Reads what no page has asked for yet, newest session first, and makes it all searchable. */
export class Indexer {
  readonly progress = new Store(DONE);
  readonly #sessions: Sessions;
  readonly #db: Database;
  readonly #index: SearchIndex;
  #timer: NodeJS.Timeout | undefined;
  #working: Promise<void> | undefined;
  #pause: PromiseWithResolvers<void> | undefined;
  #total = 0;
  #closed = false;

  constructor(sessions: Sessions, timeline: Database, index: SearchIndex) {
    this.#sessions = sessions;
    this.#db = timeline;
    this.#index = index;
  }

  /** Starts soon. */
  wake(): void {
    if (!this.#closed) this.#timer ??= setTimeout(() => void this.run(), DELAY_MS);
  }

  /** Stands still for a moment, while someone opens a session. */
  makeWay(): void {
    if (!this.#working) return;
    this.#pause?.resolve();
    this.#pause = Promise.withResolvers();
    setTimeout(this.#pause.resolve, MAKE_WAY_MS);
  }

  /** Starts now, and resolves once nothing is left. */
  run(): Promise<void> {
    this.#pause?.resolve();
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#working ??= this.#work()
      .catch((error: unknown) => this.#complain(error))
      .finally(() => {
        [this.#working, this.#total] = [undefined, 0];
        this.progress.set(DONE);
      });
    return this.#working;
  }

  close(): void {
    this.#closed = true;
    clearTimeout(this.#timer);
  }

  async #work(): Promise<void> {
    const left: Left = { sessions: 0, bytes: 0 };
    for (let file = this.#next(); file; file = this.#next()) {
      const { path, size, changedAt, unreadIn } = file;
      // Files that change meanwhile are counted once these are done.
      if (left.sessions === 0) Object.assign(left, this.#db.get<Left>(COUNT_LEFT));
      this.#total = Math.max(this.#total, left.bytes);
      // Reading and indexing take about as long as each other.
      this.#report(left, 0);
      await this.#sessions
        .visit(unreadIn, ({ conversation }) =>
          conversation.readAll((unread) => {
            this.#report(left, (size - unread) / 2);
            return this.#rest();
          }),
        )
        .catch((error: unknown) => this.#complain(error));
      await this.#indexRows((share) => this.#report(left, (size * (1 + share)) / 2));
      this.#db.run(
        'UPDATE files SET unreadIn = NULL WHERE path = ? AND size = ? AND changedAt = ?',
        path,
        size,
        changedAt,
      );
      left.sessions -= 1;
      left.bytes -= size;
    }
    await this.#indexRows(() => undefined);
  }

  #next(): { path: string; size: number; changedAt: number; unreadIn: string } | undefined {
    const sql = 'SELECT * FROM files WHERE unreadIn IS NOT NULL ORDER BY changedAt DESC LIMIT 1';
    return this.#closed ? undefined : this.#db.get(sql);
  }

  async #indexRows(report: (share: number) => void): Promise<void> {
    if (this.#closed) return;
    for (const share of this.#index.catchUp()) {
      report(share);
      await this.#rest();
      if (this.#closed) return;
    }
  }

  async #rest(): Promise<void> {
    await yieldToRequests();
    await this.#pause?.promise;
  }

  #report({ sessions, bytes }: Left, done: number): void {
    const percent = Math.max(
      0,
      Math.min(99, Math.floor(100 * (1 - (bytes - done) / (this.#total || 1)))),
    );
    const shown = this.progress.get();
    if (shown.percent !== percent) this.progress.set({ sessionsLeft: sessions, percent });
  }

  #complain(error: unknown): void {
    if (!this.#closed) log.error('A session could not be indexed', { error });
  }
}
