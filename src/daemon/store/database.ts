import {
  DatabaseSync,
  type DatabaseSyncOptions,
  type SQLInputValue,
  type StatementSync,
} from 'node:sqlite';
import { StorageError } from './storage-error.ts';

/** One SQLite file, with its prepared statements cached. Every failure is a `StorageError`. */
export class Database {
  readonly path: string;
  readonly #sqlite: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();
  #listeners = 0;

  constructor(path: string, options: DatabaseSyncOptions = {}) {
    this.path = path;
    this.#sqlite = this.#guard(() => new DatabaseSync(path, { timeout: 2000, ...options }));
  }

  /** How many migrations have run on it. */
  get version(): number {
    return this.get<{ user_version: number }>('PRAGMA user_version')?.user_version ?? 0;
  }

  /** How many rows this connection has inserted, updated or deleted. */
  get totalChanges(): number {
    return this.get<{ changes: number }>('SELECT total_changes() AS changes')?.changes ?? 0;
  }

  /**
   * Calls `listener` after each of these events, such as `DELETE ON rules`, whoever causes it. The
   * change is not committed yet, so the listener may only schedule work.
   */
  onChange(events: string[], listener: () => void): void {
    const name = `listener${++this.#listeners}`;
    this.#sqlite.function(name, () => {
      listener();
      return null;
    });
    for (const [index, event] of events.entries())
      this.exec(`CREATE TEMP TRIGGER ${name}_${index} AFTER ${event} BEGIN SELECT ${name}(); END`);
  }

  /** Runs statements that take no parameters. */
  exec(sql: string): void {
    this.#guard(() => this.#sqlite.exec(sql));
  }

  all<Row>(sql: string, ...params: SQLInputValue[]): Row[] {
    return this.#guard(() => this.#prepare(sql).all(...params) as Row[]);
  }

  get<Row>(sql: string, ...params: SQLInputValue[]): Row | undefined {
    return this.#guard(() => this.#prepare(sql).get(...params) as Row | undefined);
  }

  *iterate<Row>(sql: string, ...params: SQLInputValue[]): Iterable<Row> {
    try {
      yield* this.#prepare(sql).iterate(...params) as Iterable<Row>;
    } catch (error) {
      throw new StorageError(this.path, error);
    }
  }

  run(sql: string, ...params: SQLInputValue[]): { changes: number; rowid: number } {
    const { changes, lastInsertRowid } = this.#guard(() => this.#prepare(sql).run(...params));
    return { changes: Number(changes), rowid: Number(lastInsertRowid) };
  }

  /** All or nothing. Inside another transaction it is part of that one. */
  transaction<Result>(work: () => Result): Result {
    if (this.#sqlite.isTransaction) return work();
    this.run('BEGIN IMMEDIATE');
    try {
      const result = work();
      this.run('COMMIT');
      return result;
    } catch (error) {
      // SQLite has already rolled back after some failures, a full disk among them.
      if (this.#sqlite.isTransaction) this.run('ROLLBACK');
      throw error;
    }
  }

  /** The log keeps old versions of pages until it is written over. */
  emptyLog(): void {
    this.exec('PRAGMA wal_checkpoint(TRUNCATE)');
  }

  close(): void {
    this.#sqlite.close();
  }

  [Symbol.dispose](): void {
    this.close();
  }

  #prepare(sql: string): StatementSync {
    const statement = this.#statements.get(sql) ?? this.#sqlite.prepare(planOnce(sql));
    this.#statements.set(sql, statement);
    return statement;
  }

  #guard<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      throw new StorageError(this.path, error);
    }
  }
}

/** SQLite may plan by a bare parameter's value, and then compiles the statement anew on each call. */
function planOnce(sql: string): string {
  return sql.replaceAll('?', '+?');
}
