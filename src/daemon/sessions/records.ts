import { randomUUID } from 'node:crypto';
import { sep } from 'node:path';
import type { Description } from '../../engines/engine.ts';
import { realPath } from '../../platform/paths.ts';
import { DEFAULT_SETTINGS, type Settings } from '../../protocol/engines.ts';
import type { Session, SessionDetail } from '../../protocol/sessions.ts';
import { isPoorTitle } from '../../protocol/titles.ts';
import { UNDELIVERED } from '../outbox/outbox.ts';
import type { Database } from '../store/database.ts';
import { pieceOf } from '../timeline/heads.ts';

type Json = 'problem' | 'context' | 'rewind';
type Flag = 'running' | 'pinned' | 'archived' | 'unread';

/** What it takes to undo a rewind. */
export interface Rewound {
  /** Marks its rows and turns. */
  number: number;
  /** The message that it went back to. Reins 0.1.0 did not note it. */
  rowId?: string;
  engineSessionId: string | null;
  /** Its number among the rewinds that changed files. */
  files?: number;
}

/** What `appdata.db` knows of a session, with its last segment. */
export interface SessionRecord extends Omit<Session, 'status'> {
  titleSource: (typeof TITLE_SOURCES)[number];
  running: boolean;
  context?: SessionDetail['context'];
  rewind?: Rewound;
  /** The last segment holds a message, so it must be resumed and never replaced. */
  begun: boolean;
}

/**
 * A title gives way only to one from the same source or a later one in this list, or to a name that
 * the person has since given the session in its engine.
 */
const TITLE_SOURCES = ['prompt', 'summary', 'named', 'renamed'] as const;

type Changes = Partial<
  Settings &
    Pick<
      SessionRecord,
      'title' | 'titleSource' | 'worktreeOf' | 'accountId' | 'retryAt' | Flag | 'updatedAt'
    >
> & { [Name in Json]?: SessionRecord[Name] | null };

const TITLE_LENGTH = 80;
const LAST_SEGMENT = 'SELECT max(segment) FROM segments WHERE sessionId';
const SELECT = `
  SELECT s.*, engineSessionId, begun,
    (SELECT count(*) FROM outbox WHERE sessionId = s.sessionId AND ${UNDELIVERED}) AS undelivered
  FROM sessions s JOIN segments ON segment = (${LAST_SEGMENT} = s.sessionId)`;

export class SessionRecords {
  readonly #db: Database;

  constructor(appdata: Database) {
    this.#db = appdata;
  }

  all(): SessionRecord[] {
    return this.#db.all<Stored>(`${SELECT} ORDER BY updatedAt DESC`).map(toRecord);
  }

  isEmpty(): boolean {
    return !this.#db.get('SELECT 1 FROM sessions');
  }

  find(sessionId: string): SessionRecord | undefined {
    const stored = this.#db.get<Stored>(`${SELECT} WHERE s.sessionId = ?`, sessionId);
    return stored && toRecord(stored);
  }

  /** Less than `find` gives, since every response in every transcript asks. */
  payer(
    sessionId: string,
  ): Pick<Stored, 'cwd' | 'worktreeOf' | 'running' | 'accountId' | 'engine'> {
    return this.#db.get(
      'SELECT cwd, worktreeOf, running, accountId, engine FROM sessions WHERE sessionId = ?',
      sessionId,
    ) as Stored;
  }

  /** The sessions in a folder or below it, oldest first. */
  inFolder(folder: string): string[] {
    const sql =
      'SELECT sessionId FROM sessions WHERE instr(cwd || ?2, ?1 || ?2) = 1 ORDER BY rowid';
    return this.#db.all<{ sessionId: string }>(sql, folder, sep).map(({ sessionId }) => sessionId);
  }

  retries(): { sessionId: string; retryAt: number }[] {
    return this.#db.all('SELECT sessionId, retryAt FROM sessions WHERE retryAt IS NOT NULL');
  }

  /** Those that a daemon left with a run going or a message waiting. */
  unsettled(): string[] {
    const sql = `SELECT sessionId FROM sessions WHERE running
      UNION SELECT sessionId FROM outbox WHERE ${UNDELIVERED} AND state = 'stored' AND NOT held`;
    return this.#db.all<{ sessionId: string }>(sql).map(({ sessionId }) => sessionId);
  }

  create(
    engine: string,
    cwd: string,
    { level, model, effort }: Settings,
    sessionId: string = randomUUID(),
  ): string {
    this.#db.transaction(() => {
      const sql = `INSERT INTO sessions
        (sessionId, engine, accountId, cwd, level, model, effort, updatedAt)
        VALUES (?1, ?2, ?2, ?3, ?4, ?5, ?6, ?7)`;
      this.#db.run(sql, sessionId, engine, cwd, level, model, effort, Date.now());
      this.addSegment(sessionId);
    });
    return sessionId;
  }

  /** Gives a transcript's session, which is created, under the engine's id, if there is none. */
  discover({ engine, engineSessionId, cwd, title, changedAt }: Discovered): string {
    const known = this.find(this.sessionOf(engineSessionId) ?? '');
    // After a repair, a session can have the id of a transcript that is no longer part of it.
    const newId = known || this.find(engineSessionId) ? undefined : engineSessionId;
    const sessionId =
      known?.sessionId ?? this.create(engine, realPath(cwd), DEFAULT_SETTINGS, newId);
    if (!known) {
      const sql = 'UPDATE segments SET engineSessionId = ?, begun = 1 WHERE sessionId = ?';
      this.#db.run(sql, engineSessionId, sessionId);
    }
    this.retitle(engineSessionId, title);
    if (changedAt > (known?.updatedAt ?? 0))
      this.update(sessionId, { updatedAt: changedAt, unread: known !== undefined });
    return sessionId;
  }

  /** Takes a title from the engine, unless the session has a better one. Says if it changed. */
  retitle(engineSessionId: string, { text, source }: Description['title']): boolean {
    const known = this.find(this.sessionOf(engineSessionId) ?? '');
    if (!known) return false;
    const isRenaming = this.#noteEngineTitle(engineSessionId, { text, source });
    const isOutranked = TITLE_SOURCES.indexOf(source) < TITLE_SOURCES.indexOf(known.titleSource);
    if (isOutranked && !isRenaming) return false;
    // A session that was found under this id has had its title from this transcript all along.
    const mayKeepOwn = source === 'prompt' && known.sessionId !== engineSessionId;
    const title = mayKeepOwn ? titleAfter(known, text) : titleOf(text);
    if (title === known.title && source === known.titleSource) return false;
    this.update(known.sessionId, { title, titleSource: source });
    return true;
  }

  /** Remembers what the engine calls a transcript. Says if the person has just renamed it there. */
  #noteEngineTitle(engineSessionId: string, { text, source }: Description['title']): boolean {
    const sql = 'SELECT max(engineTitle) AS seen FROM segments WHERE engineSessionId = ?';
    const seen = this.#db.get<{ seen: string | null }>(sql, engineSessionId)?.seen ?? null;
    const title = source === 'prompt' ? (seen ?? '') : titleOf(text);
    if (title === seen) return false;
    const update = 'UPDATE segments SET engineTitle = ? WHERE engineSessionId = ?';
    this.#db.run(update, title, engineSessionId);
    return source === 'named' && seen !== null;
  }

  sessionOf(engineSessionId: string): string | undefined {
    const sql = 'SELECT sessionId FROM segments WHERE engineSessionId = ?';
    return this.#db.get<{ sessionId: string }>(sql, engineSessionId)?.sessionId;
  }

  /** The engine's ids of a session's segments, oldest first. */
  segments(sessionId: string): string[] {
    const sql = `SELECT engineSessionId AS id FROM segments
      WHERE sessionId = ? AND id IS NOT NULL ORDER BY segment`;
    return this.#db.all<{ id: string }>(sql, sessionId).map(({ id }) => id);
  }

  /** Takes all that refers to it along, and remembers its transcripts so as not to find them again. */
  delete(sessionId: string): void {
    this.#db.transaction(() => {
      for (const id of this.segments(sessionId)) this.markDeleted(id);
      this.#db.run('DELETE FROM sessions WHERE sessionId = ?', sessionId);
    });
  }

  markDeleted(engineSessionId: string): void {
    this.#db.run('REPLACE INTO deleted VALUES (?)', engineSessionId);
  }

  wasDeleted(engineSessionId: string): boolean {
    return (
      this.#db.get('SELECT 1 FROM deleted WHERE engineSessionId = ?', engineSessionId) !== undefined
    );
  }

  update(sessionId: string, changes: Changes): void {
    const columns = Object.entries(changes).filter(([, value]) => value !== undefined);
    if (columns.length === 0) return;
    const assignments = columns.map(([name]) => `${name} = ?`).join(', ');
    const values = columns.map(([, value]) =>
      typeof value === 'boolean'
        ? Number(value)
        : typeof value === 'object'
          ? value && JSON.stringify(value)
          : value,
    );
    this.#db.run(`UPDATE sessions SET ${assignments} WHERE sessionId = ?`, ...values, sessionId);
  }

  /** Without an id, the next run starts a conversation. */
  addSegment(sessionId: string, engineSessionId?: string): void {
    // What a copy is called is not known yet. A new conversation can only inherit the last name.
    const inherited = `SELECT engineTitle FROM segments WHERE segment = (${LAST_SEGMENT} = ?1)`;
    const sql = `INSERT INTO segments (sessionId, engineSessionId, begun, engineTitle)
      VALUES (?1, ?2, ?2 IS NOT NULL, iif(?2 IS NULL, coalesce((${inherited}), ''), NULL))`;
    this.#db.run(sql, sessionId, engineSessionId ?? null);
  }

  /** Names the conversation that the engine writes from now on. */
  bindSegment({ sessionId, engineSessionId: bound, begun }: SessionRecord, id: string): void {
    if (id === bound) return;
    this.#db.transaction(() => {
      if (begun) this.addSegment(sessionId);
      const sql = `UPDATE segments SET engineSessionId = ? WHERE segment = (${LAST_SEGMENT} = ?)`;
      this.#db.run(sql, id, sessionId);
    });
  }

  beginSegment(sessionId: string): void {
    this.#db.run(`UPDATE segments SET begun = 1 WHERE segment = (${LAST_SEGMENT} = ?)`, sessionId);
  }
}

interface Discovered extends Description {
  engine: string;
  engineSessionId: string;
  changedAt: number;
}

type Stored = Omit<SessionRecord, Json | 'begun' | Flag> &
  Record<Flag | 'begun', number> &
  Record<Json, string | null>;

function toRecord(stored: Stored): SessionRecord {
  const parsed = <Name extends Json>(name: Name): SessionRecord[Name] =>
    (JSON.parse(stored[name] ?? 'null') ?? undefined) as SessionRecord[Name];
  return {
    ...stored,
    problem: parsed('problem'),
    context: parsed('context'),
    rewind: parsed('rewind'),
    running: stored.running === 1,
    begun: stored.begun === 1,
    pinned: stored.pinned === 1,
    archived: stored.archived === 1,
    unread: stored.unread === 1,
  };
}

/** The title of a session once it holds this message too: the first real request. */
export function titleAfter({ title, titleSource }: SessionRecord, message: string): string {
  const isBetter = titleSource === 'prompt' && isPoorTitle(title) && !isPoorTitle(message);
  return !title || isBetter ? titleOf(message) : title;
}

export function titleOf(text: string): string {
  const line = text.trim().split('\n', 1)[0]?.trim() ?? '';
  return line.length > TITLE_LENGTH ? `${pieceOf(line, 0, TITLE_LENGTH - 1)}…` : line;
}
