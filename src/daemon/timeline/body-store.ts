/** The parts of rows that do not fit in their heads, in pieces that a client can fetch singly. */
import type { Part } from '../../protocol/rows.ts';
import type { Database } from '../store/database.ts';
import { pieceOf, type Parts } from './heads.ts';

export const PIECE_LENGTH = 256 * 1024;

export function addBodies(db: Database, row: number, bodies: Parts): void {
  for (const [part, text] of Object.entries(bodies)) {
    for (let start = 0; start < text.length;) {
      const piece = pieceOf(text, start, PIECE_LENGTH);
      db.run('INSERT INTO bodies VALUES (?, ?, ?, ?)', row, part, start, piece);
      start += piece.length;
    }
  }
}

export function replaceBodies(db: Database, row: number, bodies: Parts): void {
  db.run('DELETE FROM bodies WHERE row = ?', row);
  addBodies(db, row, bodies);
}

export function readBodies(db: Database, row: number): Parts {
  const bodies: Parts = {};
  const sql = 'SELECT part, text FROM bodies WHERE row = ? ORDER BY part, start';
  for (const { part, text } of db.iterate<{ part: Part; text: string }>(sql, row))
    bodies[part] = (bodies[part] ?? '') + text;
  return bodies;
}

/** From `offset` to the end of the stored piece that holds it. */
export function readPiece(db: Database, row: number, part: Part, offset: number): string {
  const sql =
    'SELECT start, text FROM bodies WHERE row = ? AND part = ? AND start <= ? ORDER BY start DESC LIMIT 1';
  const piece = db.get<{ start: number; text: string }>(sql, row, part, offset);
  return piece?.text.slice(offset - piece.start) ?? '';
}
