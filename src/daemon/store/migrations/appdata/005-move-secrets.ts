import { dirname } from 'node:path';
import { writeSecretFile } from '../../../secrets/secret-file.ts';
import type { Migration } from '../../migrate.ts';

/** A setting that is present until `eraseOldCopies` has run. */
export const KEYS_LEFT_BEHIND = 'keys-left-behind';

const STORED_SECRETS = `
  SELECT 'account ' || accountId AS name, key AS value FROM accounts
  UNION ALL SELECT 'link ' || deviceId, linkSecret FROM devices
  UNION ALL SELECT 'push ' || deviceId, push FROM devices
  UNION ALL SELECT 'relay ' || (value ->> 'relay'), value ->> 'secret' FROM settings
    WHERE name = 'remote'
  UNION ALL SELECT name, value FROM settings WHERE name IN ('claude-key', 'gemini-key')`;

/** Moves every secret to the home's `secrets` folder. Each is on disk there before its row changes. */
export const moveSecrets: Migration = (db) => {
  const stored = db.all<{ name: string; value: string | null }>(STORED_SECRETS);
  for (const { name, value } of stored) {
    if (value) writeSecretFile(dirname(db.path), name, value);
  }
  db.exec(`
    ALTER TABLE accounts DROP COLUMN key;
    ALTER TABLE devices DROP COLUMN linkSecret;
    ALTER TABLE devices DROP COLUMN push;
    UPDATE settings SET value = json_remove(value, '$.secret') WHERE name = 'remote';
    DELETE FROM settings WHERE name IN ('claude-key', 'gemini-key')`);
  // A database that has never been used has no old copies.
  if (db.version > 0) db.run("REPLACE INTO settings VALUES (?, '')", KEYS_LEFT_BEHIND);
};
