import { log } from '../../platform/log.ts';
import { makePrivateFile } from '../../platform/private-files.ts';
import { backUp, databasePath } from './backups.ts';
import { Database } from './database.ts';
import { migrate, refuseNewer, type Schema } from './migrate.ts';

/** Opens one of a home's databases. One from an older Reins is backed up, then migrated. */
export async function openDatabase(home: string, schema: Schema): Promise<Database> {
  const db = new Database(makePrivateFile(databasePath(home, schema)));
  try {
    refuseNewer(db, schema);
    db.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = ${schema.synchronous}`);
    // What a person deletes must not linger in free pages.
    db.exec('PRAGMA secure_delete = ON');
    const from = db.version;
    if (from > 0 && from < schema.migrations.length) {
      const backup = await backUp(home, schema, 'upgrade');
      log.info('Upgrading a database', { path: db.path, from, backup });
    }
    return migrate(db, schema);
  } catch (error) {
    db.close();
    throw error;
  }
}
