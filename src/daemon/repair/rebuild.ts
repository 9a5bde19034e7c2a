/** Makes a sound database out of a damaged one and its newest sound backup. */
import { constants, copyFileSync, existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { makePrivateFolder } from '../../platform/private-files.ts';
import { DRAFT_SUFFIX, removeDatabase } from '../../platform/sqlite-files.ts';
import { databasePath, listBackups, type Backup } from '../store/backups.ts';
import { Database } from '../store/database.ts';
import { hasSpareFirstPage, replaceFirstPage } from '../store/first-page.ts';
import { migrate, refuseNewer, type Schema } from '../store/migrate.ts';
import { connect } from '../store/open.ts';
import { findDamage } from '../store/programs.ts';
import { isDamage } from '../store/storage-error.ts';
import { isFromFirstRelease, restoreListOfTables } from './first-release.ts';
import { copyTable, tablesOf } from './salvage.ts';

export interface Rebuilt {
  /** A draft beside the damaged database, which is still in its place. */
  db: Database;
  /** The tables that could not be read whole. */
  damagedTables: Set<string>;
  backup: Backup | undefined;
}

/** What is particular to one of the two databases. */
export interface RebuildSteps {
  /** Removes rows that SQLite could read but Reins cannot, and adds their tables to the set. */
  removeGarbledRows?(db: Database, damagedTables: Set<string>): void;
  /** Changes a copy of the backup, so that nothing out of date in it is taken for the present. */
  distrustBackup(backup: Database, salvaged: Database): void;
}

/** What was salvaged is newer than any backup, so the backup only fills its gaps. */
export async function rebuild(
  home: string,
  schema: Schema,
  steps: RebuildSteps,
  keepIn: string,
): Promise<Rebuilt> {
  const path = databasePath(home, schema);
  const { db, damagedTables } = salvage(home, schema, keepCopy(path, keepIn));
  // A migration may read the rows, so the garbled ones go first.
  steps.removeGarbledRows?.(db, damagedTables);
  migrate(db, schema).exec('PRAGMA foreign_keys = OFF');
  const backup = damagedTables.size > 0 ? await newestSoundBackup(home, schema) : undefined;
  if (!backup) return { db, damagedTables, backup };

  const scratch = `${path}.backup${DRAFT_SUFFIX}`;
  removeDatabase(scratch);
  try {
    copyFileSync(backup.path, scratch, constants.COPYFILE_FICLONE);
    using older = migrate(connect(scratch, schema), schema);
    steps.distrustBackup(older, db);
    const tables = tablesOf(db).filter(({ name }) => damagedTables.has(name));
    db.transaction(() => tables.forEach((table) => copyTable(older, db, table)));
  } finally {
    removeDatabase(scratch);
  }
  return { db, damagedTables, backup };
}

/** The log holds the newest changes, so it is copied too. */
function keepCopy(path: string, folder: string): string {
  const copy = join(folder, basename(path));
  for (const suffix of ['', '-wal'].filter((suffix) => existsSync(path + suffix))) {
    makePrivateFolder(folder);
    copyFileSync(path + suffix, copy + suffix, constants.COPYFILE_FICLONE);
  }
  return copy;
}

function salvage(home: string, schema: Schema, copy: string): Omit<Rebuilt, 'backup'> {
  using source = openDamaged(home, schema, copy);
  if (source) refuseNewer(source, schema);
  const draft = databasePath(home, schema) + DRAFT_SUFFIX;
  removeDatabase(draft);
  // Rows are copied into tables of their own version, and migrated afterwards.
  const migrations = schema.migrations.slice(0, source?.version);
  const db = migrate(connect(draft, schema), { ...schema, migrations });
  db.exec('PRAGMA foreign_keys = OFF');
  const damaged = db.transaction(() =>
    tablesOf(db).filter((table) => !source || !copyTable(source, db, table)),
  );
  return { db, damagedTables: new Set(damaged.map(({ name }) => name)) };
}

function openDamaged(home: string, schema: Schema, copy: string): Database | undefined {
  if (!existsSync(copy)) return undefined;
  const source = openIfReadable(copy);
  if (source) return source;
  if (hasSpareFirstPage(home, schema)) replaceFirstPage(home, schema, copy);
  else if (isFromFirstRelease(home, schema)) restoreListOfTables(schema, copy);
  return openIfReadable(copy);
}

function openIfReadable(path: string): Database | undefined {
  const db = new Database(path, { readOnly: true, defensive: false });
  try {
    // This makes SQLite put up with a file that has been cut short.
    db.exec('PRAGMA writable_schema = ON');
    if (db.version > 0 && db.all('SELECT * FROM sqlite_schema').length > 0) return db;
  } catch (error) {
    if (!isDamage(error)) throw error;
  }
  db.close();
  return undefined;
}

async function newestSoundBackup(home: string, schema: Schema): Promise<Backup | undefined> {
  for (const backup of listBackups(home, schema)) {
    if (!(await findDamage(backup.path))) return backup;
  }
  return undefined;
}
