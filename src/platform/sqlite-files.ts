import { renameSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { backup, DatabaseSync } from 'node:sqlite';
import { flushFolder, makePrivateFile } from './private-files.ts';

/** Made in one step, a copy is of one moment and never starts again because of a write. */
const ALL_PAGES = 2 ** 31 - 1;

export const JOURNAL_SUFFIXES = ['-wal', '-shm', '-journal'];
export const DRAFT_SUFFIX = '.part';

/**
 * Copies a database, also one that is in use, without holding up the event loop. The copy gets its
 * name only once it is whole and `verify` has passed it.
 */
export async function copyDatabase(
  from: string,
  to: string,
  verify?: (draft: string) => Promise<void>,
): Promise<void> {
  const draft = to + DRAFT_SUFFIX;
  removeDatabase(draft);
  try {
    using source = new DatabaseSync(from, { readOnly: true });
    await backup(source, makePrivateFile(draft), { rate: ALL_PAGES });
    await verify?.(draft);
    dropWriteAheadLog(draft);
    renameSync(draft, to);
    flushFolder(dirname(to));
  } finally {
    removeDatabase(draft);
  }
}

/** Removes a database with its journals. */
export function removeDatabase(path: string): void {
  for (const suffix of ['', ...JOURNAL_SUFFIXES]) rmSync(path + suffix, { force: true });
}

/** Without that log, a database is one file. */
function dropWriteAheadLog(path: string): void {
  using db = new DatabaseSync(path);
  db.exec('PRAGMA journal_mode = DELETE');
}
