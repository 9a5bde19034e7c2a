import type { Database } from '../../database.ts';

/** Reins 0.1.0 put the notice of a compaction before the `/compact` that a terminal had run. */
export function noticesAfterCompact(db: Database): void {
  const misplaced = db.all<{ timeline: number; position: number }>(`
    SELECT notice.timeline, notice.position
    FROM rows notice JOIN rows command
      ON command.timeline = notice.timeline AND command.position = notice.position + 1
    WHERE notice.kind = 'notice' AND notice.head ->> 'topic' = 'compacted'
      AND command.kind = 'user' AND command.head ->> 'text' || ' ' LIKE '/compact %'
      AND command.head ->> 'operationId' IS NULL AND command.offset > notice.offset
      AND NOT EXISTS (SELECT 1 FROM rows WHERE timeline = notice.timeline
        AND position = notice.position - 1 AND head ->> 'operationId' IS NOT NULL
        AND head ->> 'text' LIKE '/compact%')`);

  for (const { timeline, position } of misplaced) {
    const move = (from: number, to: number): unknown =>
      db.run(
        `UPDATE rows SET position = ?3, indexed = 0,
           head = json_set(head, '$.position', CAST(?3 AS INTEGER))
         WHERE timeline = ?1 AND position = ?2`,
        timeline,
        from,
        to,
      );
    const unused = Number.MAX_SAFE_INTEGER;
    move(position, unused);
    move(position + 1, position);
    move(unused, position + 1);
    // A search entry's rowid is made of its timeline and position, with 4096 to each row.
    const first = '((?1 << 40) + ((?2 + (1 << 27)) << 12))';
    db.run(
      `DELETE FROM search WHERE rowid BETWEEN ${first} AND ${first} + 8191`,
      timeline,
      position,
    );
    db.run('UPDATE timelines SET generation = generation + 1 WHERE timeline = ?', timeline);
  }
}
