import { readdirSync, renameSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { backup, DatabaseSync } from 'node:sqlite';
import { flushFolder, makePrivateFile, makePrivateFolder } from '../../platform/private-files.ts';
import { Database } from './database.ts';
import type { Schema } from './migrate.ts';
import { StorageError } from './storage-error.ts';

/** Why a backup was made. */
export type Occasion = 'upgrade' | 'daily' | 'manual';

export interface Backup {
  path: string;
  occasion: Occasion;
  /** In epoch milliseconds. */
  madeAt: number;
}

const DAY_MS = 24 * 60 * 60 * 1000;
const KEPT: Record<Occasion, { count: number; days: number }> = {
  upgrade: { count: 2, days: 30 },
  daily: { count: 7, days: Infinity },
  manual: { count: 3, days: Infinity },
};

/** Such as `appdata-2027-01-04T20.15.00.000Z-daily.db`. Windows allows no colon in a name. */
const FILE_NAME = /^(\w+)-(\d{4}-\d\d-\d\dT\d\d)\.(\d\d)\.([\d.]+Z)-(upgrade|daily|manual)\.db$/;
/** In one step, a copy is of one moment and never starts again because of a write. */
const ALL_PAGES = 2 ** 31 - 1;

export const databasePath = (home: string, { name }: Schema): string => join(home, `${name}.db`);
export const backupsFolder = (home: string): string => join(home, 'backups');

/** The backups of one database, newest first. */
export function listBackups(home: string, schema: Schema): Backup[] {
  const folder = backupsFolder(home);
  makePrivateFolder(folder);
  return readdirSync(folder)
    .flatMap((file) => {
      const [, name, hour, minute, second, occasion] = FILE_NAME.exec(file) ?? [];
      if (name !== schema.name) return [];
      const madeAt = Date.parse(`${hour}:${minute}:${second}`);
      return { path: join(folder, file), occasion: occasion as Occasion, madeAt };
    })
    .toSorted((a, b) => b.madeAt - a.madeAt);
}

/** Copies a database into the home's backups, also while it is in use, and gives the copy's path. */
export async function backUp(home: string, schema: Schema, occasion: Occasion): Promise<string> {
  const time = new Date().toISOString().replaceAll(':', '.');
  const path = join(backupsFolder(home), `${schema.name}-${time}-${occasion}.db`);
  makePrivateFolder(backupsFolder(home));
  await copyDatabase(databasePath(home, schema), path);
  removeOldBackups(home, schema);
  return path;
}

export function removeOldBackups(home: string, schema: Schema): void {
  const backups = listBackups(home, schema);
  for (const [occasion, { count, days }] of Object.entries(KEPT)) {
    const expired = backups
      .filter((made) => made.occasion === occasion)
      .filter(({ madeAt }, index) => index >= count || Date.now() - madeAt > days * DAY_MS);
    for (const { path } of expired) rmSync(path, { force: true });
  }
}

/** The copy gets its name only once it is whole, so a file with that name can be relied on. */
async function copyDatabase(from: string, to: string): Promise<void> {
  const folder = join(to, '..');
  const draft = join(folder, `${basename(from)}.part`);
  removeDatabase(draft);
  try {
    using source = new DatabaseSync(from, { readOnly: true });
    await backup(source, makePrivateFile(draft), { rate: ALL_PAGES });
    makeStandAlone(draft);
    renameSync(draft, to);
    flushFolder(folder);
  } catch (error) {
    removeDatabase(draft);
    throw error instanceof StorageError ? error : new StorageError(to, error);
  }
}

/** Without a write-ahead log, a database is one file. */
function makeStandAlone(path: string): void {
  using db = new Database(path);
  db.exec('PRAGMA journal_mode = DELETE');
}

/** Removes a database with its journals. */
export function removeDatabase(path: string): void {
  for (const suffix of ['', '-wal', '-shm', '-journal']) rmSync(path + suffix, { force: true });
}
