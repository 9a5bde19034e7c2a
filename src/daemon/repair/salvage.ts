/** Copies what can still be read of a damaged database. */
import type { SQLInputValue } from 'node:sqlite';
import type { Database } from '../store/database.ts';
import { isDamage, StorageError } from '../store/storage-error.ts';

type StoredRow = Record<string, SQLInputValue>;

export interface Table {
  name: string;
  hasRowid: boolean;
}

/** Leaves out the search index, which is made again from the rows. */
export function tablesOf(db: Database): Table[] {
  return db
    .all<{ name: string; wr: number }>(
      `SELECT name, wr FROM pragma_table_list
       WHERE schema = 'main' AND type = 'table' AND name NOT LIKE 'sqlite_%'`,
    )
    .map(({ name, wr }) => ({ name, hasRowid: !wr }));
}

/** Adds a table's readable rows to `target`, and says whether all of them were readable. */
export function copyTable(source: Database, target: Database, { name, hasRowid }: Table): boolean {
  let isWhole = true;

  /** Gives the last rowid that it could read, and whether it came to the end. */
  function copy(clause: string, ...bounds: number[]): { last?: number; ended: boolean } {
    const sql = `SELECT ${hasRowid ? 'rowid' : '0'} AS _rowid, * FROM ${name} ${clause}`;
    let last: number | undefined;
    try {
      for (const { _rowid, ...row } of source.iterate<StoredRow>(sql, ...bounds)) {
        if (!insert(target, name, row)) isWhole = false;
        last = Number(_rowid);
      }
      return { last, ended: true };
    } catch (error) {
      if (!isDamage(error)) throw error;
      isWhole = false;
      return { last, ended: false };
    }
  }

  if (!hasRowid) return copy('').ended && isWhole;
  for (let after = 0; ;) {
    const { last = after, ended } = copy('WHERE rowid > ? ORDER BY rowid', after);
    const next = ended ? undefined : readableRowAfter(source, name, last);
    if (next === undefined) return isWhole;
    // The search has probably jumped past the end of the damage, so read back to it.
    copy('WHERE rowid <= ? AND rowid > ? ORDER BY rowid DESC', next, last);
    after = next;
  }
}

/** Looks beyond the damage that follows a row, in ever longer jumps. */
function readableRowAfter(source: Database, table: string, last: number): number | undefined {
  for (let jump = 1; last + jump < Number.MAX_SAFE_INTEGER; jump *= 2) {
    try {
      const sql = `SELECT rowid AS _rowid, * FROM ${table} WHERE rowid >= ? ORDER BY rowid LIMIT 1`;
      return source.get<{ _rowid: number }>(sql, last + jump)?._rowid;
    } catch (error) {
      if (!isDamage(error)) throw error;
    }
  }
  return undefined;
}

/** A row that is there already stays. Gives false for a row that is too garbled for its table. */
function insert(target: Database, table: string, row: StoredRow): boolean {
  const columns = Object.keys(row);
  const sql = `INSERT INTO ${table} (${columns.map((column) => `"${column}"`).join(', ')})
    VALUES (${columns.map(() => '?').join(', ')}) ON CONFLICT DO NOTHING`;
  try {
    target.run(sql, ...Object.values(row));
    return true;
  } catch (error) {
    if (error instanceof StorageError && error.reason === 'other') return false;
    throw error;
  }
}

/** Deletes the rows that refer to a row that is lost. Foreign keys must be off. */
export function removeStrandedRows(db: Database): void {
  const stranded = (): { table: string; rowid: number }[] => db.all('PRAGMA foreign_key_check');
  for (let rows = stranded(); rows.length > 0; rows = stranded()) {
    for (const { table, rowid } of rows) db.run(`DELETE FROM ${table} WHERE rowid = ?`, rowid);
  }
}
