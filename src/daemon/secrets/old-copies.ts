import { log } from '../../platform/log.ts';
import { listBackups } from '../store/backups.ts';
import { removeDamagedCopies } from '../store/damaged-files.ts';
import { Database } from '../store/database.ts';
import { KEYS_LEFT_BEHIND } from '../store/migrations/appdata/005-move-secrets.ts';
import { appdataSchema } from '../store/schemas.ts';
import { setting } from '../store/settings.ts';

/**
 * Erases the copies that are left once a migration has moved the secrets out of `appdata.db`: in its
 * backups, its damaged copies, its free space and its log. If that is cut short, the next start does
 * it again.
 */
export function eraseOldCopies(home: string, appdata: Database): void {
  if (setting(appdata, KEYS_LEFT_BEHIND).read() === undefined) return;
  const erased = listBackups(home, appdataSchema).map(({ path }) =>
    succeeds(path, () => eraseFromBackup(path)),
  );
  succeeds(appdata.path, () => {
    // Nobody can tell where in a damaged file a key is, so the whole file goes.
    removeDamagedCopies(home, appdataSchema);
    appdata.exec('VACUUM');
    appdata.emptyLog();
    if (erased.every(Boolean)) appdata.run('DELETE FROM settings WHERE name = ?', KEYS_LEFT_BEHIND);
  });
}

/** A damaged backup or a full disk must not keep the daemon from starting. */
function succeeds(path: string, erase: () => void): boolean {
  try {
    erase();
    return true;
  } catch (error) {
    log.error('Old copies of keys could not be erased', { path, error });
    return false;
  }
}

/** When such a backup is restored, the migration finds nothing to move, and the moved keys stay. */
function eraseFromBackup(path: string): void {
  using backup = new Database(path);
  if (!backup.get("SELECT 1 FROM pragma_table_info('accounts') WHERE name = 'key'")) return;
  backup.exec(`
    PRAGMA secure_delete = ON;
    UPDATE accounts SET key = NULL;
    UPDATE devices SET linkSecret = NULL, push = NULL;
    UPDATE settings SET value = json_remove(value, '$.secret') WHERE name = 'remote';
    DELETE FROM settings WHERE name IN ('claude-key', 'gemini-key');
    VACUUM`);
}
