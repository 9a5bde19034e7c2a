import type { Part, Row, RowContent } from '../../protocol/rows.ts';
import type { HistoryMark, TimelineRef } from '../../protocol/timeline.ts';
import type { Database } from '../store/database.ts';
import { addBodies, readBodies, readPiece, replaceBodies } from './body-store.ts';
import { join, partsOf, split, withAppended, type WholeRow } from './heads.ts';
import { insertRows, type MissingRow } from './insert-rows.ts';
import { RowOrigins, type Origin } from './row-origins.ts';

/** A page ends at whichever it reaches first, and holds at least one row. */
const PAGE = { rows: 100, characters: 48_000 };

const SHOWN = 'SELECT row, head FROM rows WHERE timeline = ? AND NOT hidden';

export interface Counters extends HistoryMark {
  revision: number;
}

/** The bytes of a transcript from the first number up to the second. */
export type Span = [from: number, to: number];

export type OlderRow = Origin & { content: RowContent; hidden: boolean };

/** One row, all after one, or all from a place in a transcript on. */
export type Withdrawal = { id: string } | { after: string } | Origin;

/** One timeline's part of `timeline.db`: the one current copy of each of its rows. */
export class RowStore {
  readonly origins: RowOrigins;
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
    this.origins = new RowOrigins(db, this.#timeline);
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
    return (this.#edge('max') ?? -1) + 1;
  }

  isEmpty(): boolean {
    return this.#edge('max') === null;
  }

  head(id: string): Row | undefined {
    const stored = this.#stored(id);
    return stored && parse(stored);
  }

  shown(id: string): Row | undefined {
    const stored = this.#stored(id);
    return stored?.hidden === 0 ? parse(stored) : undefined;
  }

  whole(id: string): (WholeRow & { hidden: boolean }) | undefined {
    const stored = this.#stored(id);
    return stored && { ...this.#withBodies(stored), hidden: stored.hidden !== 0 };
  }

  /** The running rows, with all that has streamed into them. */
  overlay(): WholeRow[] {
    return this.#db.all<Stored>(`${SHOWN} AND epoch IS NULL`, this.#timeline).map((stored) => {
      const whole = this.#withBodies(stored);
      const sql = 'SELECT text FROM streamed WHERE row = ? ORDER BY piece';
      const pieces = this.#db.all<{ text: string }>(sql, stored.row);
      const streamed = pieces.map(({ text }) => JSON.parse(text) as string).join('');
      return streamed ? { ...whole, content: withAppended(whole.content, streamed) } : whole;
    });
  }

  /** Stores a piece of a running row, at a cost that does not grow with the row. */
  append(id: string, text: string): void {
    const sql =
      'INSERT INTO streamed (row, text) SELECT row, ? FROM rows WHERE timeline = ? AND id = ?';
    this.#db.run(sql, JSON.stringify(text), this.#timeline, id);
  }

  /** The whole text of every message of the person's, hidden ones too. */
  messageTexts(): string[] {
    return this.#db
      .all<Stored>(
        "SELECT row, head FROM rows WHERE timeline = ? AND kind = 'user'",
        this.#timeline,
      )
      .map((stored) => partsOf(this.#withBodies(stored).content).text ?? '');
  }

  subagents(): string[] {
    const sql = "SELECT id FROM rows WHERE timeline = ? AND kind = 'subagent'";
    return this.#db.all<{ id: string }>(sql, this.#timeline).map(({ id }) => id);
  }

  /** How many rows come before a position, counting no further than `most`. */
  countBefore(position: number, most: number): number {
    const sql = `SELECT count(*) AS rows FROM (${SHOWN} AND position < ? LIMIT ?)`;
    return this.#db.get<{ rows: number }>(sql, this.#timeline, position, most)?.rows ?? 0;
  }

  /** The page of heads just before a position, oldest first. */
  before(position: number): Heads {
    const { rows, more } = this.#page('position < ? ORDER BY position DESC', position);
    return { rows: rows.toReversed(), more };
  }

  from(position: number): Heads {
    return this.#page('position >= ? ORDER BY position', position);
  }

  /** The heads settled after an epoch, unless they are more than a page. */
  settledAfter(epoch: number): Row[] | undefined {
    const { rows, more } = this.#page('epoch > ?', epoch);
    return more ? undefined : rows;
  }

  piece(id: string, part: Part, offset: number): string {
    const stored = this.#stored(id);
    return stored ? readPiece(this.#db, stored.row, part, offset) : '';
  }

  save(whole: WholeRow, counters: Counters): Row {
    const { head, bodies } = split(whole);
    this.#db.transaction(() => {
      const stored = this.#db.get<{ row: number }>(
        `INSERT INTO rows (timeline, id, position, epoch, kind, head) VALUES (?, ?, ?, ?, ?, ?)
       ON CONFLICT (timeline, id) DO UPDATE
       SET epoch = excluded.epoch, kind = excluded.kind, head = excluded.head, indexed = 0
       RETURNING row`,
        this.#timeline,
        head.id,
        head.position,
        head.status === 'running' ? null : counters.epoch,
        head.kind,
        JSON.stringify(head),
      );
      if (stored) {
        replaceBodies(this.#db, stored.row, bodies);
        this.#db.run('DELETE FROM streamed WHERE row = ?', stored.row);
      }
      this.#saveCounters(counters);
    });
    return head;
  }

  /** Puts rows before all others, as settled before any epoch. One that is known already is left. */
  prepend(rows: OlderRow[]): boolean {
    const first = (this.#edge('min') ?? 0) - rows.length;
    for (const [index, { content, transcript, offset, hidden }] of rows.entries()) {
      const { head, bodies } = split({ content, position: first + index, revision: 0 });
      const { changes, rowid } = this.#db.run(
        `INSERT OR IGNORE INTO rows (timeline, id, position, epoch, transcript, offset, hidden, kind, head)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
        this.#timeline,
        head.id,
        head.position,
        head.status === 'running' ? null : 0,
        transcript,
        offset,
        Number(hidden),
        head.kind,
        JSON.stringify(head),
      );
      if (changes > 0) addBodies(this.#db, rowid, bodies);
    }
    return rows.length > 0;
  }

  insert(transcript: number, missing: MissingRow[]): void {
    insertRows(this.#db, { timeline: this.#timeline, transcript }, missing);
  }

  /** Hides exactly the rows that begin in these spans of a transcript. Says if that changed any. */
  hide(transcript: number, spans: Span[]): boolean {
    const within =
      'EXISTS (SELECT 1 FROM json_each(?2) WHERE value ->> 0 <= offset AND offset < value ->> 1)';
    const sql = `UPDATE rows SET hidden = hidden + 1 - 2 * (hidden % 2)
      WHERE transcript = ?1 AND hidden % 2 != ${within}`;
    return this.#db.run(sql, transcript, JSON.stringify(spans)).changes > 0;
  }

  /** Hides the rows from a position on in a rewind's name, or with none shows its rows again. */
  markRewound(rewind: number, from: number | undefined): boolean {
    const sql =
      from === undefined
        ? 'UPDATE rows SET hidden = hidden % 2 WHERE timeline = ?1 AND hidden / 2 = ?2 AND ?3 IS NULL'
        : 'UPDATE rows SET hidden = hidden + 2 * ?2 WHERE timeline = ?1 AND hidden < 2 AND position >= ?3';
    return this.#db.run(sql, this.#timeline, rewind, from ?? null).changes > 0;
  }

  /** Says whether there were any such rows. */
  remove(rows: Withdrawal): boolean {
    const remove = (where: string, ...params: (string | number)[]): boolean =>
      this.#db.run(`DELETE FROM rows WHERE timeline = ?1 AND ${where}`, this.#timeline, ...params)
        .changes > 0;
    if ('id' in rows) return remove('id = ?2', rows.id);
    if ('after' in rows)
      return remove(
        'position > (SELECT position FROM rows WHERE timeline = ?1 AND id = ?2)',
        rows.after,
      );
    return remove('transcript = ?2 AND offset >= ?3', rows.transcript, rows.offset);
  }

  transaction(change: () => void): void {
    this.#db.transaction(change);
  }

  /** Changes history with `change`, and stores the counters with it if that says that it did. */
  rewrite(change: () => boolean, counters: Counters): boolean {
    return this.#db.transaction(() => {
      const changed = change();
      if (changed) this.#saveCounters(counters);
      return changed;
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

  #edge(which: 'min' | 'max'): number | null {
    const sql = `SELECT ${which}(position) AS position FROM rows WHERE timeline = ?`;
    return this.#db.get<{ position: number | null }>(sql, this.#timeline)?.position ?? null;
  }

  #page(condition: string, value: number): Heads {
    return onePage(this.#db.iterate<Stored>(`${SHOWN} AND ${condition}`, this.#timeline, value));
  }

  #stored(id: string): (Stored & { hidden: number }) | undefined {
    return this.#db.get(
      'SELECT row, head, hidden FROM rows WHERE timeline = ? AND id = ?',
      this.#timeline,
      id,
    );
  }

  #withBodies(stored: Stored): WholeRow {
    const head = parse(stored);
    return join(head, head.body ? readBodies(this.#db, stored.row) : {});
  }
}

interface Stored {
  row: number;
  head: string;
}

interface Heads {
  rows: Row[];
  more: boolean;
}

function parse({ head }: Stored): Row {
  return JSON.parse(head) as Row;
}

function onePage(candidates: Iterable<Stored>): Heads {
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
