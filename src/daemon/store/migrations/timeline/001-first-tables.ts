import type { Database } from '../../database.ts';

const TABLES = `
  CREATE TABLE timelines (
    timeline INTEGER PRIMARY KEY,
    sessionId TEXT NOT NULL,
    subagent TEXT NOT NULL,
    generation INTEGER NOT NULL DEFAULT 0,
    epoch INTEGER NOT NULL DEFAULT 0,
    revision INTEGER NOT NULL DEFAULT 0,
    UNIQUE (sessionId, subagent)
  ) STRICT;

  CREATE TABLE rows (
    row INTEGER PRIMARY KEY,
    timeline INTEGER NOT NULL REFERENCES timelines ON DELETE CASCADE,
    id TEXT NOT NULL,
    position INTEGER NOT NULL,
    -- The epoch of its last settlement; NULL while it is in the overlay.
    epoch INTEGER,
    -- Where its first line is, once that has been read.
    transcript INTEGER,
    offset INTEGER,
    -- 1 if it is on a branch that the conversation has left, plus twice the rewind that took it.
    hidden INTEGER NOT NULL DEFAULT 0,
    indexed INTEGER NOT NULL DEFAULT 0,
    kind TEXT NOT NULL,
    head TEXT NOT NULL,
    UNIQUE (timeline, id),
    UNIQUE (timeline, position)
  ) STRICT;
  CREATE INDEX rowsByEpoch ON rows (timeline, epoch);
  CREATE INDEX rowsByTranscript ON rows (transcript);
  CREATE INDEX subagents ON rows (timeline) WHERE kind = 'subagent';
  CREATE INDEX unindexed ON rows (timeline, position) WHERE NOT indexed AND epoch IS NOT NULL;

  CREATE TABLE bodies (
    row INTEGER NOT NULL REFERENCES rows ON DELETE CASCADE,
    part TEXT NOT NULL,
    start INTEGER NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (row, part, start)
  ) STRICT;

  CREATE TABLE images (
    sessionId TEXT NOT NULL,
    imageId TEXT NOT NULL,
    mediaType TEXT NOT NULL,
    bytes BLOB NOT NULL,
    PRIMARY KEY (sessionId, imageId)
  ) STRICT;

  -- Without positions or content it is half the size of the text. Hits are checked against rows.
  CREATE VIRTUAL TABLE search USING fts5(
    text, content = '', contentless_delete = 1, detail = none, tokenize = 'trigram'
  );
  -- Requests wait while it merges. Merging more segments at a time does less work in all.
  INSERT INTO search (search, rank) VALUES ('automerge', 12), ('crisismerge', 48);
  CREATE VIRTUAL TABLE trigrams USING fts5vocab(search, row);

  CREATE TABLE transcripts (
    transcript INTEGER PRIMARY KEY,
    sessionId TEXT NOT NULL,
    -- The engine's id for a segment, or the id of a subagent's row.
    name TEXT NOT NULL,
    progress TEXT,
    UNIQUE (sessionId, name)
  ) STRICT;

  -- Each response once, by the engine's id, however many resumes and forks repeat it.
  CREATE TABLE responses (
    id TEXT PRIMARY KEY,
    usage INTEGER NOT NULL,
    output INTEGER NOT NULL
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE usage (
    usage INTEGER PRIMARY KEY,
    day TEXT NOT NULL,
    project TEXT NOT NULL,
    model TEXT NOT NULL,
    account TEXT NOT NULL,
    input INTEGER NOT NULL,
    cached INTEGER NOT NULL,
    output INTEGER NOT NULL,
    cost REAL,
    UNIQUE (day, project, model, account)
  ) STRICT;

  -- Each transcript file as it was last seen.
  CREATE TABLE files (
    path TEXT PRIMARY KEY,
    size INTEGER NOT NULL,
    changedAt INTEGER NOT NULL,
    -- Its session, until all that it holds has been read and indexed.
    unreadIn TEXT
  ) STRICT;
  CREATE INDEX unreadFiles ON files (changedAt) WHERE unreadIn IS NOT NULL`;

export function firstTables(db: Database): void {
  db.exec(TABLES);
}
