import type { Query } from '../sql.ts';

/** Times are `DOUBLE PRECISION`, which both databases hand back as numbers. */
const TABLES = `CREATE TABLE plans (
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
  )`;

export async function firstTables(query: Query): Promise<void> {
  for (const statement of TABLES.split(';')) await query(statement);
}
