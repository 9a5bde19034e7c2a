import { setImmediate as yieldToRequests } from 'node:timers/promises';
import { Store } from '../../client/store.ts';
import { log } from '../../platform/log.ts';
import type { Indexing } from '../../protocol/search.ts';
import type { SearchIndex } from '../search/search-index.ts';
import type { Sessions } from '../sessions/sessions.ts';
import type { Database } from '../store/database.ts';
import { StorageError } from '../store/storage-error.ts';

/** Whoever has just started Reins, or a run that has just changed a file, comes first. */
const DELAY_MS = 1500;
/** Long enough for a session to be read and drawn. */
const MAKE_WAY_MS = 200;
const UNREAD =
  'FROM files WHERE unreadIn IS NOT NULL AND path NOT IN (SELECT value FROM json_each(?))';
const COUNT_LEFT = `SELECT count(*) AS sessions, total(size) AS bytes ${UNREAD}`;
const DONE: Indexing = { sessionsLeft: 0, percent: 100 };

interface Left {
  sessions: number;
  bytes: number;
}

interface UnreadFile {
  path: string;
  size: number;
  changedAt: number;
  /** The id of its session. */
  unreadIn: string;
}

/** Reads what no page has asked for yet, newest session first, and makes it all searchable. */
export class Indexer {
  readonly progress = new Store(DONE);
  readonly #sessions: Sessions;
  readonly #db: Database;
  readonly #index: SearchIndex;
  /** Files that could not be read. They stay marked as unread, so the next daemon tries again. */
  readonly #unreadable = new Set<string>();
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
      .then(() => this.progress.set(DONE))
      .catch((error: unknown) => this.#complain(error))
      .finally(() => {
        this.#working = undefined;
        this.#total = 0;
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
      const { path, size, changedAt } = file;
      // Files that change meanwhile are counted once these are done.
      if (left.sessions === 0) Object.assign(left, this.#db.get<Left>(COUNT_LEFT, this.#skipped));
      this.#total = Math.max(this.#total, left.bytes);
      // Reading and indexing take about as long as each other.
      this.#report(left, 0);
      const isRead = await this.#read(file, (unread) => this.#report(left, (size - unread) / 2));
      await this.#indexRows((share) => this.#report(left, (size * (1 + share)) / 2));
      if (this.#closed) return;
      const sql = 'UPDATE files SET unreadIn = NULL WHERE path = ? AND size = ? AND changedAt = ?';
      if (isRead) this.#db.run(sql, path, size, changedAt);
      else this.#unreadable.add(path);
      left.sessions -= 1;
      left.bytes -= size;
    }
    await this.#indexRows(() => undefined);
  }

  /** Says whether all of the file's session was read. If Reins's own storage fails, it throws. */
  async #read({ unreadIn }: UnreadFile, report: (unread: number) => void): Promise<boolean> {
    try {
      await this.#sessions.visit(unreadIn, ({ conversation }) =>
        conversation.readAll((unread) => {
          report(unread);
          return this.#rest();
        }),
      );
      return true;
    } catch (error) {
      if (this.#closed || error instanceof StorageError) throw error;
      if (!this.#sessions.exists(unreadIn)) return true;
      this.#complain(error);
      return false;
    }
  }

  get #skipped(): string {
    return JSON.stringify([...this.#unreadable]);
  }

  #next(): UnreadFile | undefined {
    const sql = `SELECT * ${UNREAD} ORDER BY changedAt DESC LIMIT 1`;
    return this.#closed ? undefined : this.#db.get(sql, this.#skipped);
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
