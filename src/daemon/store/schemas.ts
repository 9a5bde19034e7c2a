import type { Schema } from './database.ts';

/** What people asked for. A receipt promises that this survives a power cut. */
export const appdataSchema: Schema = {
  synchronous: 'FULL',
  migrations: [
    `CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
     CREATE TABLE projects (cwd TEXT PRIMARY KEY, trusted INTEGER NOT NULL) STRICT;
     CREATE TABLE sessions (
       sessionId TEXT PRIMARY KEY,
       engine TEXT NOT NULL,
       cwd TEXT NOT NULL,
       title TEXT NOT NULL DEFAULT '',
       level TEXT NOT NULL,
       model TEXT,
       effort TEXT,
       problem TEXT,
       -- Set before a run starts and cleared once it is settled, so a crash leaves it set.
       running INTEGER NOT NULL DEFAULT 0,
       updatedAt INTEGER NOT NULL
     ) STRICT;
     CREATE TABLE segments (
       segment INTEGER PRIMARY KEY,
       sessionId TEXT NOT NULL REFERENCES sessions,
       engineSessionId TEXT,
       -- It holds a message, so it must be resumed and never replaced.
       begun INTEGER NOT NULL DEFAULT 0
     ) STRICT;
     CREATE INDEX segmentsBySession ON segments (sessionId);
     CREATE TABLE operations (
       operationId TEXT PRIMARY KEY,
       digest TEXT NOT NULL,
       result TEXT NOT NULL
     ) STRICT;
     CREATE TABLE outbox (
       queueId TEXT PRIMARY KEY,
       operationId TEXT NOT NULL UNIQUE,
       sessionId TEXT NOT NULL REFERENCES sessions,
       rank INTEGER NOT NULL,
       state TEXT NOT NULL DEFAULT 'stored',
       queue INTEGER NOT NULL,
       held INTEGER NOT NULL DEFAULT 0,
       reason TEXT,
       resends TEXT,
       images TEXT NOT NULL,
       text TEXT NOT NULL
     ) STRICT;
     CREATE INDEX undelivered ON outbox (sessionId, rank)
       WHERE state NOT IN ('delivered', 'removed');
     CREATE TABLE images (
       sessionId TEXT NOT NULL REFERENCES sessions,
       imageId TEXT NOT NULL,
       mediaType TEXT NOT NULL,
       bytes BLOB NOT NULL,
       PRIMARY KEY (sessionId, imageId)
     ) STRICT;
     CREATE TABLE approvalLog (
       approvalId TEXT PRIMARY KEY,
       sessionId TEXT NOT NULL REFERENCES sessions,
       at INTEGER NOT NULL,
       decision TEXT,
       approval TEXT NOT NULL
     ) STRICT;
     CREATE INDEX approvalsBySession ON approvalLog (sessionId);
     CREATE TABLE devices (
       deviceId TEXT PRIMARY KEY,
       name TEXT NOT NULL,
       secretDigest TEXT NOT NULL UNIQUE
     ) STRICT;
     CREATE TABLE rules (
       ruleId TEXT PRIMARY KEY,
       cwd TEXT NOT NULL,
       rule TEXT NOT NULL,
       UNIQUE (cwd, rule)
     ) STRICT`,
  ],
};

/** What happened. Engines delete, cut and omit things, so this is no disposable cache. */
export const timelineSchema: Schema = {
  synchronous: 'NORMAL',
  migrations: [
    `CREATE TABLE timelines (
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
       timeline INTEGER NOT NULL,
       id TEXT NOT NULL,
       position INTEGER NOT NULL,
       -- The epoch of its last settlement; NULL while it is in the overlay.
       epoch INTEGER,
       head TEXT NOT NULL,
       UNIQUE (timeline, id),
       UNIQUE (timeline, position)
     ) STRICT;
     CREATE INDEX rowsByEpoch ON rows (timeline, epoch);
     CREATE TABLE bodies (
       row INTEGER NOT NULL,
       part TEXT NOT NULL,
       start INTEGER NOT NULL,
       text TEXT NOT NULL,
       PRIMARY KEY (row, part, start)
     ) STRICT;
     CREATE TABLE transcripts (
       engineSessionId TEXT PRIMARY KEY,
       progress TEXT NOT NULL
     ) STRICT`,
  ],
};
