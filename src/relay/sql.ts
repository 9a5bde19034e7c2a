import { join } from 'node:path';
import { DatabaseSync, type StatementSync } from 'node:sqlite';
import { makePrivateFile, makePrivateFolder } from '../platform/private-files.ts';

const POSTGRES_MS = 5000;

/** Parameters are `$1`, `$2` and so on. Names in results are lower case. */
export type Query = <Row>(sql: string, ...params: (string | number | null)[]) => Promise<Row[]>;

/** SQLite or PostgreSQL, for the same queries. */
export interface Sql {
  transaction<Result>(work: (query: Query) => Promise<Result>): Promise<Result>;
  /** Makes the transaction wait for any other that holds this lock. */
  readonly lock: string;
  close(): Promise<void>;
}

export function openSqlite(folder: string): Sql {
  makePrivateFolder(folder);
  const sqlite = new DatabaseSync(makePrivateFile(join(folder, 'relay.db')), { timeout: 5000 });
  sqlite.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL');
  const statements = new Map<string, StatementSync>();
  const query: Query = async <Row>(sql: string, ...params: (string | number | null)[]) => {
    const statement = statements.get(sql) ?? sqlite.prepare(sql.replaceAll('$', '?'));
    statements.set(sql, statement);
    return statement.all(...params) as Row[];
  };
  let last: Promise<unknown> = Promise.resolve();
  return {
    // There is one connection, so transactions take turns.
    transaction(work) {
      const result = last.then(() => inTransaction(query, 'BEGIN IMMEDIATE', work));
      last = result.catch(() => undefined);
      return result;
    },
    lock: 'SELECT 1',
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
  return {
    async transaction(work) {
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
    },
    lock: 'SELECT pg_advisory_xact_lock(1)',
    close: () => pool.end(),
  };
}

async function inTransaction<Result>(
  query: Query,
  begin: string,
  work: (query: Query) => Promise<Result>,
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
