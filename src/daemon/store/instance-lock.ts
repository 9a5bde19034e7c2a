import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { makePrivateFile } from '../../platform/private-files.ts';

const SQLITE_BUSY = 5;

/**
 * Takes the one lock of a home, or gives nothing if a daemon has it. SQLite's file lock works on
 * every system and ends with its process, so a crash leaves nothing stale.
 */
export function takeInstanceLock(home: string): { close(): void } | undefined {
  const lock = new DatabaseSync(makePrivateFile(join(home, 'daemon.lock')));
  try {
    lock.exec('PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE');
    return lock;
  } catch (error) {
    lock.close();
    if ((error as { errcode?: number }).errcode === SQLITE_BUSY) return undefined;
    throw error;
  }
}
