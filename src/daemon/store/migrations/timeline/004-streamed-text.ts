import type { Database } from '../../database.ts';

/** What has streamed into a running row since it was last saved, so that a crash loses none of it. */
export function streamedText(db: Database): void {
  db.exec(`
    CREATE TABLE streamed (
      piece INTEGER PRIMARY KEY,
      row INTEGER NOT NULL REFERENCES rows ON DELETE CASCADE,
      -- As JSON, since a piece can end in the middle of a character.
      text TEXT NOT NULL
    ) STRICT;
    CREATE INDEX streamedByRow ON streamed (row)`);
}
