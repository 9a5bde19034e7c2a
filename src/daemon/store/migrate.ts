import { ReinsError } from '../../protocol/errors.ts';
import type { Database } from './database.ts';

/**
 * Takes a database one version further. It runs inside a transaction and with foreign keys off, so
 * it can rebuild a table in SQLite's usual way, and must itself delete the rows that refer to a row
 * that it deletes. Whatever it does outside the database must be safe to do twice.
 */
export type Migration = (db: Database) => void;

export interface Schema {
  name: 'appdata' | 'timeline';
  /** A database's version is the number of these that have run on it. */
  migrations: readonly Migration[];
  /** `FULL` survives a power cut; `NORMAL` survives a crash. */
  synchronous: 'FULL' | 'NORMAL';
}

export function refuseNewer(db: Database, { migrations }: Schema): void {
  if (db.version > migrations.length)
    throw new ReinsError('storage', `${db.path} is from a newer Reins. Update Reins to open it.`);
}

/**
 * Runs the migrations that a database lacks. They commit together, so after a failure or a kill the
 * previous Reins can still open it.
 */
export function migrate(db: Database, schema: Schema): Database {
  refuseNewer(db, schema);
  const pending = schema.migrations.slice(db.version);
  if (pending.length === 0) return db;
  // Dropping a table would delete every row that refers to it. Inside a transaction, this pragma
  // does nothing.
  db.exec('PRAGMA foreign_keys = OFF');
  try {
    db.transaction(() => {
      const brokenBefore = countBrokenReferences(db);
      for (const migration of pending) migration(db);
      if (countBrokenReferences(db) > brokenBefore) {
        throw new ReinsError(
          'storage',
          `Upgrading ${db.path} would have left rows that refer to nothing, so it was not changed.`,
        );
      }
      db.exec(`PRAGMA user_version = ${schema.migrations.length}`);
    });
  } finally {
    db.exec('PRAGMA foreign_keys = ON');
  }
  return db;
}

function countBrokenReferences(db: Database): number {
  return db.get<{ count: number }>('SELECT count(*) AS count FROM pragma_foreign_key_check')!.count;
}
