import type { Database } from '../../database.ts';

/**
 * A turn lists each change with its author, and a rewind is remembered after the next message.
 * Existing turns and rewinds keep their two trees until their store of checkpoints is upgraded.
 */
export function authorsOfChanges(db: Database): void {
  db.exec(`
    CREATE TABLE newTurns (
      turn INTEGER PRIMARY KEY,
      sessionId TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
      -- The message that began it, unless the engine did.
      rowId TEXT,
      began INTEGER NOT NULL,
      rewoundBy INTEGER,
      -- While it runs: what it takes to finish recording it after a crash.
      open TEXT,
      trees TEXT
    ) STRICT;
    INSERT INTO newTurns (turn, sessionId, rowId, began, rewoundBy, trees)
      SELECT turn, sessionId, rowId, turn, rewoundBy, json_object('before', before, 'after', after)
      FROM turns;
    DROP TABLE turns;
    ALTER TABLE newTurns RENAME TO turns;
    CREATE INDEX turnsBySession ON turns (sessionId);

    -- Each row holds a list of changes. A turn's rows are in the order in which they were added.
    CREATE TABLE turnChanges (
      turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
      changes TEXT NOT NULL,
      batch INTEGER PRIMARY KEY
    ) STRICT;
    CREATE INDEX turnChangesByTurn ON turnChanges (turn);

    CREATE TABLE rewinds (
      sessionId TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
      number INTEGER NOT NULL,
      at INTEGER NOT NULL,
      edits TEXT NOT NULL,
      trees TEXT,
      PRIMARY KEY (sessionId, number)
    ) STRICT;
    INSERT INTO rewinds
      SELECT sessionId, 1, unixepoch() * 1000, '[]', rewind ->> '$.files'
      FROM sessions WHERE rewind ->> '$.files' IS NOT NULL;
    UPDATE sessions SET rewind = json_set(rewind, '$.files', 1)
      WHERE rewind ->> '$.files' IS NOT NULL;
  `);
}
