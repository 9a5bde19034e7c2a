import type { Database } from '../../database.ts';

const TABLES = `
  CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;

  CREATE TABLE projects (cwd TEXT PRIMARY KEY, trusted INTEGER, setUp TEXT) STRICT;

  CREATE TABLE sessions (
    sessionId TEXT PRIMARY KEY,
    engine TEXT NOT NULL,
    cwd TEXT NOT NULL,
    title TEXT NOT NULL DEFAULT '',
    titleSource TEXT NOT NULL DEFAULT 'prompt',
    pinned INTEGER NOT NULL DEFAULT 0,
    archived INTEGER NOT NULL DEFAULT 0,
    unread INTEGER NOT NULL DEFAULT 0,
    level TEXT NOT NULL,
    model TEXT,
    effort TEXT,
    problem TEXT,
    accountId TEXT NOT NULL,
    retryAt INTEGER,
    worktreeOf TEXT,
    context TEXT,
    -- What it takes to undo the last rewind, until a message is sent.
    rewind TEXT,
    -- Set before a run starts and cleared once it is settled, so a crash leaves it set.
    running INTEGER NOT NULL DEFAULT 0,
    updatedAt INTEGER NOT NULL
  ) STRICT;

  CREATE TABLE segments (
    segment INTEGER PRIMARY KEY,
    sessionId TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    engineSessionId TEXT,
    -- It holds a message, so it must be resumed and never replaced.
    begun INTEGER NOT NULL DEFAULT 0
  ) STRICT;
  CREATE INDEX segmentsBySession ON segments (sessionId);
  CREATE INDEX segmentsByEngineId ON segments (engineSessionId);

  -- Conversations that were deleted in Reins, and must not be discovered again.
  CREATE TABLE deleted (engineSessionId TEXT PRIMARY KEY) STRICT;

  -- The project's files at both ends of a turn, as trees in its store of checkpoints.
  CREATE TABLE turns (
    -- The millisecond at which it began, or the next free number.
    turn INTEGER PRIMARY KEY,
    sessionId TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    -- The message that began it, unless the engine did.
    rowId TEXT,
    before TEXT NOT NULL,
    after TEXT,
    rewoundBy INTEGER
  ) STRICT;
  CREATE INDEX turnsBySession ON turns (sessionId);

  CREATE TABLE operations (
    operationId TEXT PRIMARY KEY,
    digest TEXT NOT NULL,
    result TEXT NOT NULL
  ) STRICT;

  CREATE TABLE outbox (
    queueId TEXT PRIMARY KEY,
    operationId TEXT NOT NULL UNIQUE,
    sessionId TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    rank INTEGER NOT NULL,
    state TEXT NOT NULL DEFAULT 'stored',
    queue INTEGER NOT NULL,
    held INTEGER NOT NULL DEFAULT 0,
    reason TEXT,
    resends TEXT,
    author TEXT,
    -- For an agent's message: the person's message that set the agents going.
    origin TEXT,
    images TEXT NOT NULL,
    text TEXT NOT NULL
  ) STRICT;
  CREATE INDEX outboxBySession ON outbox (sessionId);
  CREATE INDEX outboxByOrigin ON outbox (origin) WHERE origin IS NOT NULL;
  CREATE INDEX undelivered ON outbox (sessionId, rank)
    WHERE state NOT IN ('delivered', 'removed');

  CREATE TABLE images (
    sessionId TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    imageId TEXT NOT NULL,
    mediaType TEXT NOT NULL,
    bytes BLOB NOT NULL,
    PRIMARY KEY (sessionId, imageId)
  ) STRICT;

  CREATE TABLE approvalLog (
    approvalId TEXT PRIMARY KEY,
    sessionId TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    at INTEGER NOT NULL,
    decision TEXT,
    approval TEXT NOT NULL
  ) STRICT;
  CREATE INDEX approvalsBySession ON approvalLog (sessionId);

  CREATE TABLE devices (
    deviceId TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    -- The digest of a browser's secret, or a remote device's Noise key.
    credential TEXT UNIQUE,
    relayId TEXT UNIQUE,
    -- Until its link is used, a remote device has only this.
    linkSecret TEXT,
    sessionId TEXT REFERENCES sessions ON DELETE CASCADE,
    expires INTEGER,
    terminal INTEGER NOT NULL DEFAULT 0,
    lastSeen INTEGER,
    push TEXT
  ) STRICT;

  CREATE TABLE accounts (
    accountId TEXT PRIMARY KEY,
    engine TEXT NOT NULL,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    folder TEXT NOT NULL,
    key TEXT,
    baseUrl TEXT,
    model TEXT
  ) STRICT;

  CREATE TABLE rules (
    ruleId TEXT PRIMARY KEY,
    cwd TEXT NOT NULL,
    rule TEXT NOT NULL,
    UNIQUE (cwd, rule)
  ) STRICT`;

export function firstTables(db: Database): void {
  db.exec(TABLES);
}
