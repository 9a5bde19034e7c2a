import { hash } from 'node:crypto';
import { ReinsError } from '../../protocol/errors.ts';
import type { Database } from './database.ts';

/** No client goes on repeating a request for this long. */
const KEPT_MS = 30 * 24 * 60 * 60 * 1000;

export function digestOf(value: unknown): string {
  return hash('sha256', JSON.stringify(value), 'base64url');
}

/**
 * Does an operation once, for good: `work` and its record commit together. A repeat gets the first
 * result, whatever has become of the operation since.
 */
export function once<Result>(
  appdata: Database,
  { operationId, content }: { operationId: string; content: unknown },
  work: () => Result,
): Result {
  const digest = digestOf(content);
  const first = appdata.get<{ digest: string; result: string }>(
    'SELECT digest, result FROM operations WHERE operationId = ?',
    operationId,
  );
  if (first?.digest === digest) return JSON.parse(first.result) as Result;
  if (first) {
    throw new ReinsError(
      'conflict',
      `Operation ${operationId} was already used for other content. Use a new id.`,
    );
  }
  return appdata.transaction(() => {
    const result = work();
    const json = JSON.stringify(result);
    appdata.run(
      'INSERT INTO operations VALUES (?, ?, ?, ?)',
      operationId,
      digest,
      json,
      Date.now(),
    );
    return result;
  });
}

/**
 * For work outside the database. A repeat after a restart is refused, since nobody knows how far it
 * got.
 */
export async function atMostOnce<Result>(
  appdata: Database,
  key: string,
  work: () => Promise<Result>,
): Promise<Result> {
  const sql = "INSERT OR IGNORE INTO operations VALUES (?, '', 'null', ?)";
  if (appdata.run(sql, key, Date.now()).changes > 0) return work();
  throw new ReinsError(
    'conflict',
    'Reins restarted during this, so it is not done again. Look at how things stand first.',
  );
}

/** Forgets old operations, except those whose message or session is still there. */
export function pruneOperations(appdata: Database): void {
  appdata.run(
    `DELETE FROM operations WHERE at < ?
       AND NOT EXISTS (SELECT 1 FROM outbox WHERE operationId = operations.operationId)
       AND NOT EXISTS (SELECT 1 FROM sessions WHERE sessionId = result ->> '$')`,
    Date.now() - KEPT_MS,
  );
}
