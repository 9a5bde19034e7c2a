/** Where a repair keeps the files that it replaced, for a person who wants to try other tools. */
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn } from '../../engines/files.ts';
import { removeDatabase } from '../../platform/sqlite-files.ts';
import type { Schema } from './migrate.ts';

const KEPT_MS = 30 * 24 * 60 * 60 * 1000;

/** It is named for the time, in epoch milliseconds. */
export function newDamagedFolder(home: string): string {
  return join(home, 'damaged', String(Date.now()));
}

/** Removes every damaged copy of one database, also those of a repair that was cut short. */
export function removeDamagedCopies(home: string, { name }: Schema): void {
  for (const repair of namesIn(join(home, 'damaged'))) {
    const folder = join(home, 'damaged', repair);
    if (!namesIn(folder).some((file) => file.startsWith(name))) continue;
    removeDatabase(join(folder, `${name}.db`));
    if (namesIn(folder).length === 0) rmSync(folder, { recursive: true });
  }
}

export function removeOldDamagedFiles(home: string): void {
  const folder = join(home, 'damaged');
  for (const name of namesIn(folder)) {
    if (Date.now() - Number(name) > KEPT_MS) rmSync(join(folder, name), { recursive: true });
  }
}
