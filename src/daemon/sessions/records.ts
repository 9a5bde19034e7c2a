import { randomUUID } from 'node:crypto';
import type { Settings } from '../../protocol/engines.ts';
import type { Problem, Session } from '../../protocol/sessions.ts';
import { UNDELIVERED } from '../outbox/outbox.ts';
import type { Database } from '../store/database.ts';

/** What `appdata.db` knows of a session, with its last segment. */
export interface SessionRecord extends Omit<Session, 'status'> {
  running: boolean;
  /** The last segment holds a message, so it must be resumed and never replaced. */
  begun: boolean;
}

type Changes = Partial<Settings & Pick<SessionRecord, 'title' | 'running' | 'updatedAt'>> & {
  problem?: Problem | null;
};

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

  find(sessionId: string): SessionRecord | undefined {
    const stored = this.#db.get<Stored>(`${SELECT} WHERE s.sessionId = ?`, sessionId);
    return stored && toRecord(stored);
  }

  /** Those that a daemon left with a run going or a message waiting. */
  unsettled(): string[] {
    const sql = `SELECT sessionId FROM sessions WHERE running
      UNION SELECT sessionId FROM outbox WHERE ${UNDELIVERED} AND state = 'stored' AND NOT held`;
    return this.#db.all<{ sessionId: string }>(sql).map(({ sessionId }) => sessionId);
  }

  create(engine: string, cwd: string, { level, model, effort }: Settings): string {
    const sessionId = randomUUID();
    this.#db.transaction(() => {
      const sql = `INSERT INTO sessions (sessionId, engine, cwd, level, model, effort, updatedAt)
        VALUES (?, ?, ?, ?, ?, ?, ?)`;
      this.#db.run(sql, sessionId, engine, cwd, level, model, effort, Date.now());
      this.addSegment(sessionId);
    });
    return sessionId;
  }

  update(sessionId: string, { problem, running, ...plain }: Changes): void {
    const columns = Object.entries({
      ...plain,
      problem: problem && JSON.stringify(problem),
      running: running === undefined ? undefined : Number(running),
    }).filter((column): column is [string, string | number | null] => column[1] !== undefined);
    if (columns.length === 0) return;
    const assignments = columns.map(([name]) => `${name} = ?`).join(', ');
    const values = columns.map(([, value]) => value);
    this.#db.run(`UPDATE sessions SET ${assignments} WHERE sessionId = ?`, ...values, sessionId);
  }

  addSegment(sessionId: string): void {
    this.#db.run('INSERT INTO segments (sessionId) VALUES (?)', sessionId);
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

interface Stored extends Omit<SessionRecord, 'problem' | 'running' | 'begun'> {
  problem: string | null;
  running: number;
  begun: number;
}

function toRecord({ problem, running, begun, ...plain }: Stored): SessionRecord {
  return {
    ...plain,
    problem: problem === null ? undefined : (JSON.parse(problem) as Problem),
    running: running === 1,
    begun: begun === 1,
  };
}
