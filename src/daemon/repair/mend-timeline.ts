/** Makes a rebuilt `timeline.db` consistent, and has the next daemon read all transcripts again. */
import type { Row } from '../../protocol/rows.ts';
import { SessionRecords } from '../sessions/records.ts';
import type { Database } from '../store/database.ts';
import { readBodies, replaceBodies } from '../timeline/body-store.ts';
import { join, split } from '../timeline/heads.ts';
import { purge } from '../timeline/purge.ts';
import type { RebuildSteps } from './rebuild.ts';
import { removeStrandedRows } from './salvage.ts';

export const timelineSteps: RebuildSteps = {
  removeGarbledRows(db, damagedTables) {
    if (db.run('DELETE FROM rows WHERE NOT json_valid(head)').changes > 0)
      damagedTables.add('rows');
    // These two must agree, or responses would be counted twice. What they lack is counted again.
    if (!damagedTables.has('usage') && !damagedTables.has('responses')) return;
    db.exec('DELETE FROM usage; DELETE FROM responses');
    damagedTables.add('usage').add('responses');
  },

  /** After a rewrite, such as a rewind, a timeline's old rows would show what is no longer so. */
  distrustBackup(backup, salvaged) {
    // Its row has probably been saved since, and would then get this text twice.
    backup.exec('DELETE FROM streamed');
    const sql = 'SELECT timeline, generation FROM timelines';
    for (const { timeline, generation } of salvaged.all<Record<string, number>>(sql)) {
      const stale = 'DELETE FROM timelines WHERE timeline = ? AND generation != ?';
      backup.run(stale, timeline ?? null, generation ?? null);
    }
  },
};

export function mendTimeline(db: Database, appdata: Database, damagedTables: Set<string>): void {
  const records = new SessionRecords(appdata);
  restoreTimelines(db, records);
  removeStrandedRows(db);
  if (damagedTables.has('bodies')) shortenRowsToTheirBodies(db);
  db.exec(`
    UPDATE rows SET indexed = 0;
    UPDATE rows SET transcript = NULL, offset = NULL
      WHERE transcript NOT IN (SELECT transcript FROM transcripts);
    UPDATE transcripts SET progress = json_remove(progress, '$.reader');
    DELETE FROM transcripts
      WHERE sessionId NOT IN (SELECT sessionId FROM timelines JOIN rows USING (timeline));
    DELETE FROM files;
    -- No client may join what it has kept to these rows, so this is a generation that none has seen.
    UPDATE timelines SET generation = max(generation + 1, unixepoch())`);
  db.exec('PRAGMA foreign_keys = ON');
  for (const { sessionId } of records.all()) keepOnlyLastSegmentIfLost(db, appdata, sessionId);
}

/** A row names its transcript, which tells whose it is. */
function restoreTimelines(db: Database, records: SessionRecords): void {
  const lost = db.all<{ timeline: number; sessionId: string; name: string }>(
    `SELECT timeline, sessionId, name FROM rows JOIN transcripts USING (transcript)
     WHERE timeline NOT IN (SELECT timeline FROM timelines) GROUP BY timeline`,
  );
  for (const { timeline, sessionId, name } of lost) {
    db.run(
      `INSERT OR IGNORE INTO timelines (timeline, sessionId, subagent, epoch, revision)
       SELECT ?1, ?2, ?3, coalesce(max(epoch), 0), max(head ->> 'revision')
       FROM rows WHERE timeline = ?1`,
      timeline,
      sessionId,
      records.segments(sessionId).includes(name) ? '' : name,
    );
  }
}

/** A head must not promise more than can be fetched. Reading the transcript again may restore it. */
function shortenRowsToTheirBodies(db: Database): void {
  const sql = "SELECT row, head FROM rows WHERE head -> 'body' IS NOT NULL";
  for (const { row, head: json } of db.all<{ row: number; head: string }>(sql)) {
    const { head, bodies } = split(join(JSON.parse(json) as Row, readBodies(db, row)));
    if (JSON.stringify(head.body) === JSON.stringify((JSON.parse(json) as Row).body)) continue;
    db.run('UPDATE rows SET head = ? WHERE row = ?', JSON.stringify(head), row);
    replaceBodies(db, row, bodies);
  }
}

/**
 * A rewind or `/clear` gives a session another transcript, and only `timeline.db` knew how they fit
 * together. Without that, the session shows its last one, which is what the agent remembers. The
 * earlier ones are found again as sessions of their own.
 */
function keepOnlyLastSegmentIfLost(db: Database, appdata: Database, sessionId: string): void {
  const segments = appdata.all<{ segment: number; id: string | null; begun: number }>(
    'SELECT segment, engineSessionId AS id, begun FROM segments WHERE sessionId = ? ORDER BY segment',
    sessionId,
  );
  const sql = 'SELECT 1 FROM transcripts WHERE sessionId = ? AND name = ?';
  const isKnown = segments.every(({ id, begun }) => !begun || db.get(sql, sessionId, id));
  if (segments.length < 2 || isKnown) return;
  purge(db, sessionId);
  for (const { segment } of segments.slice(0, -1))
    appdata.run('DELETE FROM segments WHERE segment = ?', segment);
  new SessionRecords(appdata).update(sessionId, { rewind: null });
}
