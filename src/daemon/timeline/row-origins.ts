import type { Database } from '../store/database.ts';

/** Where a row's first line is. */
export interface Origin {
  transcript: number;
  offset: number;
}

/** The same, with the transcript by its name. */
export interface Source {
  name: string;
  offset: number;
}

/** Where in its transcripts each row of a timeline begins. No client sees any of this. */
export class RowOrigins {
  readonly #db: Database;
  readonly #timeline: number;

  constructor(db: Database, timeline: number) {
    this.#db = db;
    this.#timeline = timeline;
  }

  /** A row keeps the first place that it is given. */
  place(id: string, { transcript, offset }: Origin): void {
    const sql = `UPDATE rows SET transcript = ?, offset = ?
      WHERE timeline = ? AND id = ? AND offset IS NULL`;
    this.#db.run(sql, transcript, offset, this.#timeline, id);
  }

  /** Corrects the offset of a row that came from this transcript. */
  move(id: string, { transcript, offset }: Origin): void {
    const sql = 'UPDATE rows SET offset = ? WHERE timeline = ? AND id = ? AND transcript = ?';
    this.#db.run(sql, offset, this.#timeline, id, transcript);
  }

  /** Forgets where a transcript's rows are in it, but not that they came from it. */
  unplace(transcript: number): void {
    this.#db.run('UPDATE rows SET offset = NULL WHERE transcript = ?', transcript);
  }

  isFrom(id: string, transcript: number): boolean {
    const sql = 'SELECT 1 FROM rows WHERE timeline = ? AND id = ? AND transcript = ?';
    return this.#db.get(sql, this.#timeline, id, transcript) !== undefined;
  }

  /** The id of the last shown row that came from a transcript and has no place in it now. */
  lastUnplaced(transcript: number): string | undefined {
    const sql = `SELECT id FROM rows WHERE transcript = ? AND offset IS NULL AND NOT hidden
      ORDER BY position DESC LIMIT 1`;
    return this.#db.get<{ id: string }>(sql, transcript)?.id;
  }

  /** The rows that begin in a transcript, in its order. */
  placedIn(transcript: number): { id: string; offset: number }[] {
    const sql = `SELECT id, offset FROM rows WHERE transcript = ? AND offset IS NOT NULL
      ORDER BY offset`;
    return this.#db.all(sql, transcript);
  }

  /** Moves the rows that begin at a place or later by a number of bytes. */
  shift({ transcript, offset }: Origin, distance: number): void {
    const sql = 'UPDATE rows SET offset = offset + ? WHERE transcript = ? AND offset >= ?';
    this.#db.run(sql, distance, transcript, offset);
  }

  sourceOf(id: string): Source | undefined {
    const sql = `SELECT name, offset FROM rows JOIN transcripts USING (transcript)
      WHERE timeline = ? AND id = ? AND NOT hidden AND offset IS NOT NULL`;
    return this.#db.get(sql, this.#timeline, id);
  }

  /** The last shown message before a position, unless the conversation was cleared after it. */
  lastMessageBefore(position = Number.MAX_SAFE_INTEGER): Source | undefined {
    const sql = `SELECT id, kind FROM rows WHERE timeline = ? AND position < ? AND NOT hidden
      AND (kind = 'user' AND offset IS NOT NULL OR kind = 'notice' AND head ->> 'topic' = 'cleared')
      ORDER BY position DESC LIMIT 1`;
    const last = this.#db.get<{ id: string; kind: string }>(sql, this.#timeline, position);
    return last?.kind === 'user' ? this.sourceOf(last.id) : undefined;
  }

  /**
   * The position of the first shown message after a row. Without a row, that of the first since
   * the conversation was last cleared.
   */
  firstMessageAfter(id: string | undefined): number | undefined {
    const sql = `SELECT min(position) AS position FROM rows
      WHERE timeline = ?1 AND kind = 'user' AND NOT hidden AND position > coalesce(
        (SELECT position FROM rows WHERE timeline = ?1 AND id = ?2),
        (SELECT max(position) FROM rows WHERE timeline = ?1 AND NOT hidden
          AND kind = 'notice' AND head ->> 'topic' = 'cleared'),
        -9e18)`;
    const first = this.#db.get<{ position: number | null }>(sql, this.#timeline, id ?? null);
    return first?.position ?? undefined;
  }
}
