import { readdirSync, statfsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { makePrivateFolder } from '../../platform/private-files.ts';
import { copyDatabase, DRAFT_SUFFIX, removeDatabase } from '../../platform/sqlite-files.ts';
import { ReinsError } from '../../protocol/errors.ts';
import type { Schema } from './migrate.ts';
import { findDamage } from './programs.ts';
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
  const source = databasePath(home, schema);
  const time = new Date().toISOString().replaceAll(':', '.');
  const path = join(backupsFolder(home), `${schema.name}-${time}-${occasion}.db`);

  async function refuseDamage(draft: string): Promise<void> {
    const damage = await findDamage(draft);
    if (damage) throw new StorageError(source, damage, 'damaged');
  }

  try {
    makePrivateFolder(backupsFolder(home));
    requireRoom(home, source);
    // A damaged copy must not push out a good one. Before an upgrade, any copy is better than none.
    await copyDatabase(source, path, occasion === 'upgrade' ? undefined : refuseDamage);
  } catch (error) {
    throw error instanceof ReinsError ? error : new StorageError(source, error);
  }
  removeOldBackups(home, schema);
  return path;
}

/** Also removes what is left of a backup that was killed, so none may be under way. */
export function removeOldBackups(home: string, schema: Schema): void {
  const backups = listBackups(home, schema);
  for (const [occasion, { count, days }] of Object.entries(KEPT)) {
    const made = backups.filter((backup) => backup.occasion === occasion);
    const kept = (occasion === 'daily' ? newestOfEachDay(made) : made)
      .slice(0, count)
      .filter(({ madeAt }) => Date.now() - madeAt < days * DAY_MS);
    for (const { path } of made.filter((backup) => !kept.includes(backup))) removeDatabase(path);
  }
  const drafts = readdirSync(backupsFolder(home)).filter((file) => file.endsWith(DRAFT_SUFFIX));
  for (const draft of drafts) removeDatabase(join(backupsFolder(home), draft));
}

function newestOfEachDay(backups: Backup[]): Backup[] {
  const byDay = Map.groupBy(backups, ({ madeAt }) => new Date(madeAt).toDateString());
  return [...byDay.values()].flatMap((ofDay) => ofDay.slice(0, 1));
}

/** A copy that filled the disk before it failed would make running turns fail too. */
function requireRoom(home: string, source: string): void {
  const { bavail, bsize } = statfsSync(home);
  const { size } = statSync(source);
  if (bavail * bsize < size)
    throw new StorageError(source, `a copy needs ${Math.ceil(size / 1e6)} MB`, 'full');
}
