import type { RowContent } from '../../protocol/rows.ts';
import { SearchIndex } from '../search/search-index.ts';
import type { Database } from '../store/database.ts';
import { addBodies } from './body-store.ts';
import { split } from './heads.ts';

/** A row of a transcript that its timeline lacks. */
export interface MissingRow {
  content: RowContent;
  offset: number;
  /** The ids of the nearest stored rows on either side of it in the transcript. */
  after?: string;
  before?: string;
}

interface Stored {
  row: number;
  id: string;
  position: number;
  hidden: number;
}

interface Addition extends MissingRow {
  /** A row is rewound if its neighbour is. */
  hidden: number;
}

/**
 * Puts rows between those that are stored. Later rows move on only where there is no free position,
 * so this must be part of a rewrite.
 */
export function insertRows(
  db: Database,
  { timeline, transcript }: { timeline: number; transcript: number },
  missing: MissingRow[],
): void {
  if (missing.length === 0) return;
  const stored = db.all<Stored>(
    'SELECT row, id, position, hidden FROM rows WHERE timeline = ? ORDER BY position',
    timeline,
  );
  const added: (Addition & { position: number })[] = [];
  const moved: { stored: Stored; position: number }[] = [];
  let next = Math.min(0, stored[0]?.position ?? 0);
  for (const entry of interleave(stored, missing)) {
    if ('content' in entry) added.push({ ...entry, position: next });
    else if (entry.position < next) moved.push({ stored: entry, position: next });
    else next = entry.position;
    next += 1;
  }

  // From the last to the first, so that each moves to a position that is free.
  const index = new SearchIndex(db);
  for (const { stored: from, position } of moved.toReversed()) {
    index.forgetRow(timeline, from.position);
    db.run(
      `UPDATE rows SET position = ?2, indexed = 0,
         head = json_set(head, '$.position', CAST(?2 AS INTEGER))
       WHERE row = ?1`,
      from.row,
      position,
    );
  }
  for (const { content, position, offset, hidden } of added) {
    const { head, bodies } = split({ content, position, revision: 0 });
    const { rowid } = db.run(
      `INSERT INTO rows (timeline, id, position, epoch, transcript, offset, hidden, kind, head)
       VALUES (?, ?, ?, 0, ?, ?, ?, ?, ?)`,
      timeline,
      head.id,
      position,
      transcript,
      offset,
      hidden,
      head.kind,
      JSON.stringify(head),
    );
    addBodies(db, rowid, bodies);
  }
}

/**
 * Rows that were only seen live, such as "Stopped", end their turn. So a missing row goes straight
 * after the row before it, but a missing message, and what follows it, straight before the next.
 */
function interleave(stored: Stored[], missing: MissingRow[]): (Stored | Addition)[] {
  const following = new Map<string | undefined, MissingRow[]>();
  const preceding = new Map<string | undefined, MissingRow[]>();
  for (const [after, rows] of Map.groupBy(missing, (row) => row.after)) {
    const before = rows[0]?.before;
    const firstMessage = rows.findIndex(({ content }) => content.kind === 'user');
    const turnEnd = after === undefined ? 0 : before && firstMessage >= 0 ? firstMessage : Infinity;
    following.set(after, rows.slice(0, turnEnd));
    preceding.set(before, rows.slice(turnEnd));
  }
  const beside = (hidden: number, rows: MissingRow[] = []): Addition[] =>
    rows.map((row) => ({ ...row, hidden }));
  return [
    ...stored.flatMap((row) => [
      ...beside(row.hidden, preceding.get(row.id)),
      row,
      ...beside(row.hidden, following.get(row.id)),
    ]),
    // A transcript with no stored row at all.
    ...beside(0, preceding.get(undefined)),
  ];
}
