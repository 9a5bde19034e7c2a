import { DatabaseSync, type SQLInputValue, type StatementSync } from 'node:sqlite';
import { messageOf, ReinsError } from '../../protocol/errors.ts';

export interface Schema {
  /** Migration n takes a database from version n to n + 1. */
  migrations: readonly string[];
  /** `FULL` survives a power cut; `NORMAL` survives a crash. */
  synchronous: 'FULL' | 'NORMAL';
}

/** One SQLite file, migrated, with prepared statements kept. */
export class Database {
  readonly #path: string;
  readonly #sqlite: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();

  constructor(path: string, schema: Schema) {
    this.#path = path;
    this.#sqlite = this.#guard(() => new DatabaseSync(path, { timeout: 2000 }));
    const version = this.get<{ user_version: number }>('PRAGMA user_version')?.user_version ?? 0;
    if (version > schema.migrations.length) {
      this.close();
      throw new ReinsError('storage', `${path} is from a newer Reins. Update Reins to open it.`);
    }
    this.#exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = ${schema.synchronous}`);
    // What a person deletes must not linger in free pages.
    this.#exec('PRAGMA secure_delete = ON');
    for (const [index, migration] of schema.migrations.entries()) {
      if (index < version) continue;
      this.transaction(() => this.#exec(`${migration}; PRAGMA user_version = ${index + 1}`));
    }
  }

  all<Row>(sql: string, ...params: SQLInputValue[]): Row[] {
    return this.#guard(() => this.#prepare(sql).all(...params) as Row[]);
  }

  get<Row>(sql: string, ...params: SQLInputValue[]): Row | undefined {
    return this.#guard(() => this.#prepare(sql).get(...params) as Row | undefined);
  }

  iterate<Row>(sql: string, ...params: SQLInputValue[]): Iterable<Row> {
    return this.#guard(() => this.#prepare(sql).iterate(...params) as Iterable<Row>);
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
    this.#exec('PRAGMA wal_checkpoint(TRUNCATE)');
  }

  close(): void {
    this.#sqlite.close();
  }

  #exec(sql: string): void {
    this.#guard(() => this.#sqlite.exec(sql));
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
      throw new ReinsError(
        'storage',
        `Reins could not use ${this.#path}: ${messageOf(error)}. Check that the disk has room.`,
      );
    }
  }
}

/** SQLite may plan by a bare parameter's value, and then compiles the statement anew on each call. */
function planOnce(sql: string): string {
  return sql.replaceAll('?', '+?');
}
