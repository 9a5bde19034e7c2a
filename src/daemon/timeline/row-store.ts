import type { Part, Row } from '../../protocol/rows.ts';
import type { HistoryMark, TimelineRef } from '../../protocol/timeline.ts';
import type { Database } from '../store/database.ts';
import { join, pieceOf, split, type Parts, type WholeRow } from './heads.ts';

/** A page ends at whichever it reaches first, and holds at least one row. */
const PAGE = { rows: 100, characters: 48_000 };
export const PIECE_LENGTH = 256 * 1024;

export interface Counters extends HistoryMark {
  revision: number;
}

/** One timeline's part of `timeline.db`: the one current copy of each of its rows. */
export class RowStore {
  readonly #db: Database;
  readonly #timeline: number;

  constructor(db: Database, { sessionId, subagent = '' }: TimelineRef) {
    const key = [sessionId, subagent];
    const known = db.get<{ timeline: number }>(
      'SELECT timeline FROM timelines WHERE sessionId = ? AND subagent = ?',
      ...key,
    );
    this.#db = db;
    this.#timeline =
      known?.timeline ??
      db.run('INSERT INTO timelines (sessionId, subagent) VALUES (?, ?)', ...key).rowid;
  }

  counters(): Counters {
    const stored = this.#db.get<Counters>(
      'SELECT generation, epoch, revision FROM timelines WHERE timeline = ?',
      this.#timeline,
    );
    return { generation: 0, epoch: 0, revision: 0, ...stored };
  }

  /** The position after the last. */
  end(): number {
    const last = this.#db.get<{ position: number | null }>(
      'SELECT max(position) AS position FROM rows WHERE timeline = ?',
      this.#timeline,
    );
    return (last?.position ?? -1) + 1;
  }

  head(id: string): Row | undefined {
    const stored = this.#stored(id);
    return stored && parse(stored);
  }

  whole(id: string): WholeRow | undefined {
    const stored = this.#stored(id);
    return stored && this.#withBodies(stored);
  }

  overlay(): WholeRow[] {
    return this.#db
      .all<Stored>(
        'SELECT row, head FROM rows WHERE timeline = ? AND epoch IS NULL',
        this.#timeline,
      )
      .map((stored) => this.#withBodies(stored));
  }

  /** The page of heads just before a position, oldest first. */
  before(position: number): { rows: Row[]; more: boolean } {
    const { rows, more } = onePage(
      this.#db.iterate<Stored>(
        'SELECT head FROM rows WHERE timeline = ? AND position < ? ORDER BY position DESC',
        this.#timeline,
        position,
      ),
    );
    return { rows: rows.toReversed(), more };
  }

  /** The heads settled after an epoch, unless they are more than a page. */
  settledAfter(epoch: number): Row[] | undefined {
    const { rows, more } = onePage(
      this.#db.iterate<Stored>(
        'SELECT head FROM rows WHERE timeline = ? AND epoch > ?',
        this.#timeline,
        epoch,
      ),
    );
    return more ? undefined : rows;
  }

  /** From `offset` to the end of the stored piece that holds it. */
  piece(id: string, part: Part, offset: number): string {
    const piece = this.#db.get<{ start: number; text: string }>(
      `SELECT start, text FROM bodies JOIN rows USING (row)
       WHERE timeline = ? AND id = ? AND part = ? AND start <= ? ORDER BY start DESC LIMIT 1`,
      this.#timeline,
      id,
      part,
      offset,
    );
    return piece?.text.slice(offset - piece.start) ?? '';
  }

  save(whole: WholeRow, counters: Counters): Row {
    const { head, bodies } = split(whole);
    this.#db.transaction(() => {
      const stored = this.#db.get<{ row: number }>(
        `INSERT INTO rows (timeline, id, position, epoch, head) VALUES (?, ?, ?, ?, ?)
         ON CONFLICT (timeline, id) DO UPDATE SET epoch = excluded.epoch, head = excluded.head
         RETURNING row`,
        this.#timeline,
        head.id,
        head.position,
        head.status === 'running' ? null : counters.epoch,
        JSON.stringify(head),
      );
      if (stored) this.#saveBodies(stored.row, bodies);
      this.#saveCounters(counters);
    });
    return head;
  }

  remove(id: string, counters: Counters): void {
    const stored = this.#stored(id);
    if (!stored) return;
    this.#db.transaction(() => {
      this.#saveBodies(stored.row, {});
      this.#db.run('DELETE FROM rows WHERE row = ?', stored.row);
      this.#saveCounters(counters);
    });
  }

  #saveCounters({ generation, epoch, revision }: Counters): void {
    this.#db.run(
      'UPDATE timelines SET generation = ?, epoch = ?, revision = ? WHERE timeline = ?',
      generation,
      epoch,
      revision,
      this.#timeline,
    );
  }

  #saveBodies(row: number, bodies: Parts): void {
    this.#db.run('DELETE FROM bodies WHERE row = ?', row);
    for (const [part, text] of Object.entries(bodies)) {
      for (let start = 0; start < text.length;) {
        const piece = pieceOf(text, start, PIECE_LENGTH);
        this.#db.run('INSERT INTO bodies VALUES (?, ?, ?, ?)', row, part, start, piece);
        start += piece.length;
      }
    }
  }

  #stored(id: string): Stored | undefined {
    return this.#db.get(
      'SELECT row, head FROM rows WHERE timeline = ? AND id = ?',
      this.#timeline,
      id,
    );
  }

  #withBodies(stored: Stored): WholeRow {
    const bodies: Parts = {};
    const pieces = this.#db.all<{ part: Part; text: string }>(
      'SELECT part, text FROM bodies WHERE row = ? ORDER BY part, start',
      stored.row,
    );
    for (const { part, text } of pieces) bodies[part] = (bodies[part] ?? '') + text;
    return join(parse(stored), bodies);
  }
}

interface Stored {
  row: number;
  head: string;
}

function parse({ head }: Stored): Row {
  return JSON.parse(head) as Row;
}

function onePage(candidates: Iterable<Stored>): { rows: Row[]; more: boolean } {
  const rows: Row[] = [];
  let characters = 0;
  for (const stored of candidates) {
    characters += stored.head.length;
    const full = rows.length === PAGE.rows || (rows.length > 0 && characters > PAGE.characters);
    if (full) return { rows, more: true };
    rows.push(parse(stored));
  }
  return { rows, more: false };
}
