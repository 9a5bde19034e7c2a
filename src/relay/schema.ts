import { ReinsError } from '../protocol/errors.ts';
import type { Sql } from './sql.ts';

/** Times are `DOUBLE PRECISION`, which both databases hand back as numbers. */
const MIGRATIONS = [
  `CREATE TABLE plans (
    name TEXT PRIMARY KEY,
    devices INTEGER,
    guests INTEGER,
    sessions INTEGER,
    days DOUBLE PRECISION,
    next TEXT
  );
  CREATE TABLE accounts (
    account TEXT PRIMARY KEY,
    region TEXT NOT NULL,
    plan TEXT REFERENCES plans,
    since DOUBLE PRECISION NOT NULL
  );
  CREATE TABLE invites (
    digest TEXT PRIMARY KEY,
    account TEXT NOT NULL REFERENCES accounts ON DELETE CASCADE,
    expires DOUBLE PRECISION
  );
  CREATE INDEX invites_by_account ON invites (account);
  CREATE TABLE computers (
    id TEXT PRIMARY KEY,
    account TEXT NOT NULL REFERENCES accounts ON DELETE CASCADE,
    epoch INTEGER NOT NULL,
    seen DOUBLE PRECISION NOT NULL
  );
  CREATE INDEX computers_by_account ON computers (account);
  CREATE TABLE claims (
    computer TEXT NOT NULL REFERENCES computers ON DELETE CASCADE,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (computer, kind, name)
  )`,
];

export function migrate(sql: Sql): Promise<void> {
  return sql.transaction(async (query) => {
    await query(sql.lock);
    await query('CREATE TABLE IF NOT EXISTS migrations (version INTEGER PRIMARY KEY)');
    const { length: done } = await query('SELECT version FROM migrations');
    if (done > MIGRATIONS.length) {
      throw new ReinsError(
        'storage',
        "The relay's database is from a newer Reins. Update Reins to open it.",
      );
    }
    for (const [index, migration] of [...MIGRATIONS.entries()].slice(done)) {
      for (const statement of migration.split(';')) await query(statement);
      await query('INSERT INTO migrations VALUES ($1)', index + 1);
    }
  });
}
