import { join } from 'node:path';
import { DatabaseSync, type StatementSync } from 'node:sqlite';
import { makePrivateFile, makePrivateFolder } from '../platform/private-files.ts';
import { copyDatabase } from '../platform/sqlite-files.ts';

const POSTGRES_MS = 5000;

/** Parameters are `$1`, `$2` and so on. Names in results are lower case. */
export type Query = <Row>(sql: string, ...params: (string | number | null)[]) => Promise<Row[]>;

type Work<Result> = (query: Query) => Promise<Result>;

/** SQLite or PostgreSQL, for the same queries. */
export interface Sql {
  transaction<Result>(work: Work<Result>): Promise<Result>;
  /** A transaction that no other relay's overlaps, and in which dropping a table deletes no more. */
  changeSchema(work: Work<void>): Promise<void>;
  /** Copies the data as it was when `changeSchema` began: to a file, or in PostgreSQL to a schema. */
  backUp(query: Query, name: string): Promise<void>;
  close(): Promise<void>;
}

export function openSqlite(folder: string): Sql {
  makePrivateFolder(folder);
  const path = makePrivateFile(join(folder, 'relay.db'));
  const sqlite = new DatabaseSync(path, { timeout: 5000 });
  sqlite.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL');
  const statements = new Map<string, StatementSync>();
  const query: Query = async <Row>(sql: string, ...params: (string | number | null)[]) => {
    const statement = statements.get(sql) ?? sqlite.prepare(sql.replaceAll('$', '?'));
    statements.set(sql, statement);
    return statement.all(...params) as Row[];
  };
  let last: Promise<unknown> = Promise.resolve();

  /** There is one connection, so transactions take turns. */
  function inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = last.then(work);
    last = result.catch(() => undefined);
    return result;
  }

  return {
    transaction: (work) => inTurn(() => inTransaction(query, 'BEGIN IMMEDIATE', work)),
    changeSchema: (work) =>
      inTurn(async () => {
        // Inside a transaction, this pragma does nothing.
        sqlite.exec('PRAGMA foreign_keys = OFF');
        try {
          await inTransaction(query, 'BEGIN IMMEDIATE', work);
        } finally {
          sqlite.exec('PRAGMA foreign_keys = ON');
        }
      }),
    backUp: (_, name) => copyDatabase(path, join(folder, `${name}.db`)),
    close: () => last.then(() => sqlite.close()),
  };
}

export async function openPostgres(connectionString: string): Promise<Sql> {
  const { Pool } = await import('pg');
  const pool = new Pool({
    connectionString,
    connectionTimeoutMillis: POSTGRES_MS,
    query_timeout: POSTGRES_MS,
  });
  // A connection that breaks fails its next query, or is replaced.
  pool.on('error', () => undefined).on('connect', (client) => client.on('error', () => undefined));

  async function transaction<Result>(work: Work<Result>): Promise<Result> {
    const client = await pool.connect();
    const query: Query = async <Row>(sql: string, ...params: unknown[]) =>
      (await client.query(sql, params)).rows as Row[];
    const result = inTransaction(query, 'BEGIN', work);
    // After a failure, its rollback may not have got through.
    result.then(
      () => client.release(),
      () => client.release(true),
    );
    return result;
  }

  return {
    transaction,
    changeSchema: (work) =>
      transaction(async (query) => {
        await query('SELECT pg_advisory_xact_lock(1)');
        await work(query);
      }),
    async backUp(query, name) {
      const tables = await query<{ name: string }>(
        'SELECT quote_ident(tablename) AS name FROM pg_tables WHERE schemaname = current_schema',
      );
      await query(`DROP SCHEMA IF EXISTS ${name} CASCADE`);
      await query(`CREATE SCHEMA ${name}`);
      for (const table of tables)
        await query(`CREATE TABLE ${name}.${table.name} AS TABLE ${table.name}`);
    },
    close: () => pool.end(),
  };
}

async function inTransaction<Result>(
  query: Query,
  begin: string,
  work: Work<Result>,
): Promise<Result> {
  await query(begin);
  try {
    const result = await work(query);
    await query('COMMIT');
    return result;
  } catch (error) {
    await Promise.allSettled([query('ROLLBACK')]);
    throw error;
  }
}
