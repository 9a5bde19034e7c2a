import { existsSync, statSync } from 'node:fs';
import { log } from '../../platform/log.ts';
import { makePrivateFile } from '../../platform/private-files.ts';
import { eraseOldCopies } from '../secrets/old-copies.ts';
import { backUp, databasePath } from './backups.ts';
import { Database } from './database.ts';
import { hasSpareFirstPage, keepFirstPage } from './first-page.ts';
import { migrate, refuseNewer, type Schema } from './migrate.ts';
import { findDamage } from './programs.ts';
import { appdataSchema, timelineSchema } from './schemas.ts';
import { StorageError } from './storage-error.ts';

const VANISHED = 'it is missing or empty';

/** Opens one of a home's databases. One from an older Reins is backed up, then migrated. */
export async function openDatabase(home: string, schema: Schema): Promise<Database> {
  const path = databasePath(home, schema);
  // Starting afresh would pass for a home without sessions, and its backups would soon be as empty.
  if (schema.name === 'appdata' && hasVanished(home, schema)) {
    // If the other database is from a newer Reins, this says so, since no repair could help.
    if (!hasVanished(home, timelineSchema))
      connect(databasePath(home, timelineSchema), timelineSchema).close();
    throw new StorageError(path, VANISHED, 'damaged');
  }

  await prepareDatabase(home, schema);
  return connect(path, schema);
}

/** Does all that must be done before a database is used, and leaves it closed. */
export async function prepareDatabase(home: string, schema: Schema): Promise<void> {
  {
    using db = connect(databasePath(home, schema), schema);
    if (db.version < schema.migrations.length) await upgrade(home, schema, db);
    if (schema.name === 'appdata') eraseOldCopies(home, db);
  }
  keepFirstPage(home, schema);
}

/** Giving free space back can move the pages that the first one leads to, so the spare is renewed. */
export function closeDatabase(home: string, schema: Schema, db: Database): void {
  db.close();
  if (hasVanished(home, schema)) return;
  try {
    // A new connection fails on a first page that was damaged meanwhile, which must not be copied.
    connect(db.path, schema).close();
    keepFirstPage(home, schema);
  } catch (error) {
    log.error("A database's first page could not be copied", { path: db.path, error });
  }
}

/** The home has had this database, and nothing is left of it. */
export function hasVanished(home: string, schema: Schema): boolean {
  const isEmpty = (one: Schema): boolean =>
    !statSync(databasePath(home, one), { throwIfNoEntry: false })?.size;
  // Reins 0.1.0 kept no spare, but it always made both databases.
  const isUsedHome =
    hasSpareFirstPage(home, schema) || ![appdataSchema, timelineSchema].every(isEmpty);
  return isEmpty(schema) && isUsedHome;
}

/** Describes what a repair would mend. This only reads, so a daemon may be running. */
export async function findFault(home: string, schema: Schema): Promise<string | undefined> {
  if (hasVanished(home, schema)) return VANISHED;
  const path = databasePath(home, schema);
  return existsSync(path) ? findDamage(path) : undefined;
}

/** Opens or creates a database, without migrating it. */
export function connect(path: string, schema: Schema): Database {
  const db = new Database(makePrivateFile(path));
  try {
    refuseNewer(db, schema);
    // This lets free pages go back to the system. It can be set only before the first table is.
    if (db.version === 0) db.exec('PRAGMA auto_vacuum = INCREMENTAL');
    db.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = ${schema.synchronous}`);
    // What a person deletes must not linger in free pages.
    db.exec('PRAGMA secure_delete = ON');
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}

async function upgrade(home: string, schema: Schema, db: Database): Promise<void> {
  // The first release made files that never shrink, and only writing one anew changes that. It
  // changes no data, and comes first so that the backup can shrink too.
  if (!db.get('SELECT 1 FROM pragma_auto_vacuum WHERE auto_vacuum'))
    db.exec('PRAGMA auto_vacuum = INCREMENTAL; VACUUM; PRAGMA wal_checkpoint(TRUNCATE)');
  const from = db.version;
  if (from > 0) {
    const backup = await backUp(home, schema, 'upgrade');
    log.info('Upgrading a database', { path: db.path, from, backup });
  }
  migrate(db, schema);
}
