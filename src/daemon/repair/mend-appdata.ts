/** Makes a rebuilt `appdata.db` agree with what `timeline.db` and the transcripts show happened. */
import { randomUUID } from 'node:crypto';
import { homedir } from 'node:os';
import type { Row } from '../../protocol/rows.ts';
import { SessionRecords, titleOf } from '../sessions/records.ts';
import type { Database } from '../store/database.ts';
import { digestOf } from '../store/operations.ts';
import type { RebuildSteps } from './rebuild.ts';
import { removeStrandedRows } from './salvage.ts';

/** What a transcript says of its session. Without any transcript, there is still an engine. */
export type Identify = (
  engineSessionIds: string[],
) => Promise<{ engine: string; cwd?: string; title?: string; updatedAt?: number }>;

const MAY_HAVE_RUN = 'This message is from a backup. It may have been sent or removed since.';

export const appdataSteps: RebuildSteps = {
  /** Nothing may start by itself because a backup says that it was about to. */
  distrustBackup(backup) {
    backup.run(
      "UPDATE outbox SET state = 'unknown', reason = ? WHERE state IN ('stored', 'dispatched')",
      MAY_HAVE_RUN,
    );
    backup.exec('UPDATE sessions SET running = 0, retryAt = NULL, rewind = NULL');
    // Finishing such a turn now would count all that has changed since as part of it.
    backup.exec('UPDATE turns SET open = NULL');
  },
};

/** Gives the number of sessions that had to be made again. */
export async function mendAppdata(
  db: Database,
  timeline: Database,
  damagedTables: Set<string>,
  identify: Identify,
): Promise<number> {
  const records = new SessionRecords(db);
  const lost = lostSessions(db, timeline);
  for (const sessionId of lost) await restoreSession(db, timeline, sessionId, identify);
  db.transaction(() => {
    for (const { sessionId } of db.all<{ sessionId: string }>('SELECT sessionId FROM sessions')) {
      if (damagedTables.has('segments') || !records.find(sessionId))
        restoreSegments(db, timeline, sessionId);
    }
    removeStrandedRows(db);
    restoreDeliveries(db, timeline);
    // The next daemon looks these messages up in their transcripts.
    db.exec(`UPDATE sessions SET running = 1
      WHERE sessionId IN (SELECT sessionId FROM outbox WHERE state = 'dispatched')`);
  });
  timeline.run('DELETE FROM files');
  return lost.length;
}

function lostSessions(db: Database, timeline: Database): string[] {
  const named = [
    ...db.all<{ sessionId: string }>(
      'SELECT sessionId FROM segments UNION SELECT sessionId FROM outbox',
    ),
    ...timeline.all<{ sessionId: string }>('SELECT DISTINCT sessionId FROM transcripts'),
  ];
  return [...new Set(named.map(({ sessionId }) => sessionId))].filter(
    (sessionId) => !db.get('SELECT 1 FROM sessions WHERE sessionId = ?', sessionId),
  );
}

/** Its level is not known, so it gets the lowest. */
async function restoreSession(
  db: Database,
  timeline: Database,
  sessionId: string,
  identify: Identify,
): Promise<void> {
  const ids = [
    ...new SessionRecords(db).segments(sessionId),
    ...transcriptsOf(timeline, sessionId),
  ];
  const {
    engine,
    cwd = homedir(),
    title = 'A repaired session',
    updatedAt = 0,
  } = await identify(ids);
  db.run(
    `INSERT INTO sessions (sessionId, engine, accountId, cwd, title, level, updatedAt)
     VALUES (?1, ?2, ?2, ?3, ?4, 'read-only', ?5)`,
    sessionId,
    engine,
    cwd,
    titleOf(title),
    updatedAt,
  );
}

/** The engine's ids of a session's own transcripts, oldest first. */
function transcriptsOf(timeline: Database, sessionId: string): string[] {
  const sql = `SELECT name FROM transcripts WHERE sessionId = ?1 AND progress IS NOT NULL
    AND name NOT IN (SELECT subagent FROM timelines WHERE sessionId = ?1) ORDER BY transcript`;
  return timeline.all<{ name: string }>(sql, sessionId).map(({ name }) => name);
}

/** The agent must go on from the conversation that is on screen. */
function restoreSegments(db: Database, timeline: Database, sessionId: string): void {
  const records = new SessionRecords(db);
  const transcripts = transcriptsOf(timeline, sessionId);
  if (transcripts.length === 0 && records.find(sessionId)) return;
  const current = currentTranscript(timeline, sessionId, transcripts.at(-1));
  db.run('DELETE FROM segments WHERE sessionId = ?', sessionId);
  for (const id of transcripts) records.addSegment(sessionId, id);
  if (transcripts.length === 0 || current !== transcripts.at(-1))
    records.addSegment(sessionId, current);
}

/** Nothing means that the next message starts a new conversation. */
function currentTranscript(
  timeline: Database,
  sessionId: string,
  newest: string | undefined,
): string | undefined {
  const last = timeline.get<{ name: string | null; isRewound: number }>(
    `SELECT name, hidden > 1 AS isRewound
     FROM timelines JOIN rows USING (timeline) LEFT JOIN transcripts USING (transcript)
     WHERE timelines.sessionId = ? AND subagent = ''
       AND (name IS NOT NULL OR head ->> 'topic' = 'cleared')
     ORDER BY position DESC LIMIT 1`,
    sessionId,
  );
  if (!last) return newest;
  if (!last.isRewound) return last.name ?? undefined;
  // A rewind leaves a copy that has no rows of its own, unless it went back to the first message.
  return last.name === newest ? undefined : newest;
}

/** A message that is in a conversation has run, and must not run again if a client repeats it. */
function restoreDeliveries(db: Database, timeline: Database): void {
  const sent = timeline.iterate<{ sessionId: string; head: string }>(
    `SELECT sessionId, head FROM rows JOIN timelines USING (timeline)
     WHERE kind = 'user' AND head ->> 'operationId' IS NOT NULL ORDER BY row`,
  );
  for (const { sessionId, head } of sent) {
    const {
      operationId,
      text,
      by,
      images = [],
    } = JSON.parse(head) as Row & { kind: 'user'; operationId: string };
    db.run(
      `INSERT INTO outbox (queueId, operationId, sessionId, rank, state, queue, author, images, text)
       SELECT ?, ?, sessionId, 0, 'delivered', 0, ?, ?, ? FROM sessions WHERE sessionId = ?
       ON CONFLICT (operationId) DO UPDATE SET state = 'delivered', reason = NULL`,
      randomUUID(),
      operationId,
      by ?? null,
      JSON.stringify(images),
      text,
      sessionId,
    );
  }
  const unrecorded = db.all<Record<'queueId' | 'operationId' | 'sessionId' | 'text', string>>(
    'SELECT * FROM outbox WHERE operationId NOT IN (SELECT operationId FROM operations)',
  );
  for (const { queueId, operationId, sessionId, text } of unrecorded) {
    // A repeat of a message with attachments does not match this, and is refused.
    const digest = digestOf([sessionId, text, [], []]);
    const receipt = JSON.stringify({ queueId, operationId });
    db.run('INSERT INTO operations VALUES (?, ?, ?, ?)', operationId, digest, receipt, Date.now());
  }
}
