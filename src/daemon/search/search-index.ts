import type { Row } from '../../protocol/rows.ts';
import type { Database } from '../store/database.ts';
import { passageCount, passageOf, type StoredRow } from './row-text.ts';

const CHARACTERS_PER_STEP = 110_000;
const ROWS_PER_STEP = 300;
const PAGES_PER_MERGE = 100;

/**
 * An entry's rowid is its timeline, position and passage in 23, 28 and 12 bits. So a timeline's
 * entries are one range, in order. It is worked out in SQL, since it outgrows a JavaScript number.
 */
const FIRST_POSITION = -(2 ** 27);
const rowid = (timeline: string, position: string): string =>
  `((${timeline} << 40) + ((${position} - ${FIRST_POSITION}) << 12))`;
const IN_TIMELINE = 'rowid >= (?1 << 40) AND rowid < ((?1 + 1) << 40)';

/** With this at its end, every character of a text starts a trigram, and every text holds one. */
const PADDING = '   ';

export interface Candidate {
  position: number;
  passage: number;
}

interface Unindexed extends StoredRow {
  timeline: number;
  position: number;
}

/** Which passages hold which trigrams. It keeps no text, so what it finds must still be checked. */
export class SearchIndex {
  readonly #db: Database;

  constructor(timeline: Database) {
    this.#db = timeline;
  }

  /** Indexes the rows that have settled or changed. After each step it gives the share done. */
  *catchUp(): Generator<number> {
    const waiting = 'FROM rows INDEXED BY unindexed WHERE NOT indexed AND epoch IS NOT NULL';
    const total = this.#db.get<{ rows: number }>(`SELECT count(*) AS rows ${waiting}`)?.rows ?? 0;
    /** A row too long for one step goes on from here. If it changes meanwhile, it starts again. */
    let next = { head: '', passage: 0 };
    for (let done = 0; ;) {
      const rows = this.#db.all<Unindexed>(
        `SELECT row, timeline, position, head ${waiting} ORDER BY timeline, position LIMIT ${ROWS_PER_STEP}`,
      );
      if (rows.length === 0) return;
      this.#db.transaction(() => {
        let room = CHARACTERS_PER_STEP;
        for (const stored of rows) {
          const head = JSON.parse(stored.head) as Row;
          if (next.head !== stored.head) next = { head: stored.head, passage: 0 };
          for (; next.passage < passageCount(head); next.passage++) {
            if (room <= 0) return;
            room -= this.#add(
              stored,
              next.passage,
              passageOf(this.#db, stored.row, head, next.passage),
            );
          }
          this.#db.run('UPDATE rows SET indexed = 1 WHERE row = ?', stored.row);
          [next, done] = [{ head: '', passage: 0 }, done + 1];
        }
      });
      yield Math.min(1, done / total);
    }
  }

  /** A query that finds every passage that holds all the words, and few others. */
  queryFor(words: string[]): string | undefined {
    const letters = words.map((word) => Array.from(word));
    const trigrams = letters.flatMap((word) =>
      word.slice(2).map((_, i) => word.slice(i, i + 3).join('')),
    );
    if (trigrams.length > 0) return [...new Set(trigrams)].map(quote).join(' AND ');
    // Too short for a trigram, a word is the start of some. One ASCII character starts too many.
    const start = words.find((word) => Buffer.byteLength(word) > 1)?.toLowerCase();
    if (!start) return quote(PADDING);
    const terms = this.#db.all<{ term: string }>(
      'SELECT term FROM trigrams WHERE term >= ? AND term < ?',
      start,
      `${start}\u{10ffff}`,
    );
    return terms.map(({ term }) => quote(term)).join(' OR ') || undefined;
  }

  timelinesWith(query: string): number[] {
    const sql = 'SELECT DISTINCT rowid >> 40 AS timeline FROM search WHERE search MATCH ?';
    return this.#db.all<{ timeline: number }>(sql, query).map(({ timeline }) => timeline);
  }

  /** Some of a timeline's candidates, newest first, from just before the given one. */
  candidates(
    query: string,
    timeline: number,
    before: Candidate | undefined,
    count: number,
  ): Candidate[] {
    return this.#db.all(
      `SELECT (rowid >> 12 & ${2 ** 28 - 1}) + ${FIRST_POSITION} AS position, rowid & 4095 AS passage
       FROM search WHERE search MATCH ?2 AND rowid >= (?1 << 40)
         AND rowid < ${rowid('?1', '?3')} + CAST(?4 AS INTEGER)
       ORDER BY rowid DESC LIMIT ?5`,
      timeline,
      query,
      before?.position ?? -FIRST_POSITION,
      before?.passage ?? 0,
      count,
    );
  }

  forget(timeline: number): void {
    this.#db.run(`DELETE FROM search WHERE ${IN_TIMELINE}`, timeline);
  }

  forgetRow(timeline: number, position: number): void {
    const first = rowid('?1', '?2');
    this.#db.run(
      `DELETE FROM search WHERE rowid BETWEEN ${first} AND ${first} + 4095`,
      timeline,
      position,
    );
  }

  /** Forgetting only marks entries. This merges them away, in short steps. */
  *compact(): Generator<void> {
    for (;;) {
      const before = this.#db.totalChanges;
      this.#db.run(`INSERT INTO search (search, rank) VALUES ('merge', ${PAGES_PER_MERGE})`);
      // The command itself counts as one change.
      if (this.#db.totalChanges - before < 2) return;
      yield;
    }
  }

  #add({ timeline, position }: Unindexed, passage: number, text: string): number {
    const sql = `REPLACE INTO search (rowid, text) VALUES (${rowid('?', '?')} + CAST(? AS INTEGER), ?)`;
    this.#db.run(sql, timeline, position, passage, text + PADDING);
    return text.length;
  }
}

function quote(term: string): string {
  return `"${term.replaceAll('"', '""')}"`;
}
