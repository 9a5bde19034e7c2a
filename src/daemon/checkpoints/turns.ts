import type { Database } from '../store/database.ts';
import type { Change, Snapshot } from './change.ts';
import type { Span } from './tool-log.ts';

export interface Turn {
  turn: number;
  /** The message that began it, unless the engine did. */
  rowId: string | null;
  /** In epoch milliseconds. */
  began: number;
}

/** What it takes to finish recording a turn after a crash. */
interface Open {
  /** The changes are saved up to here. */
  snapshot: Snapshot;
  spans: Span[];
}

/** The two trees that a store of format 1 holds. A turn that was cut short has no `after`. */
export interface Trees {
  before: string;
  after: string | null;
}

/** The tables `turns` and `turnChanges`: which files changed during each turn, and who changed them. */
export class Turns {
  readonly #db: Database;

  constructor(appdata: Database) {
    this.#db = appdata;
  }

  begin(sessionId: string, rowId: string, snapshot: Snapshot): number {
    const sql = 'INSERT INTO turns (sessionId, rowId, began, open) VALUES (?, ?, ?, ?)';
    const open: Open = { snapshot, spans: [] };
    return this.#db.run(sql, sessionId, rowId, snapshot.at, JSON.stringify(open)).rowid;
  }

  /** Adds changes. Without `open`, the turn is complete. */
  save(turn: number, changes: Change[], open: Open | undefined): void {
    this.#db.transaction(() => {
      const sql = 'UPDATE turns SET open = ?, trees = NULL WHERE turn = ?';
      const exists = this.#db.run(sql, open ? JSON.stringify(open) : null, turn).changes > 0;
      if (exists && changes.length > 0)
        this.#db.run(
          'INSERT INTO turnChanges (turn, changes) VALUES (?, ?)',
          turn,
          JSON.stringify(changes),
        );
    });
  }

  replace(turn: number, changes: Change[]): void {
    this.#db.transaction(() => {
      this.#db.run('DELETE FROM turnChanges WHERE turn = ?', turn);
      this.save(turn, changes, undefined);
    });
  }

  /** A session's turns that are not rewound, oldest first. */
  of(sessionId: string): Turn[] {
    const sql = `SELECT turn, rowId, began FROM turns
      WHERE sessionId = ? AND rewoundBy IS NULL ORDER BY turn`;
    return this.#db.all(sql, sessionId);
  }

  /** Oldest first. */
  changesOf(turn: number): Change[] {
    return this.#db
      .all<{ changes: string }>(
        'SELECT changes FROM turnChanges WHERE turn = ? ORDER BY batch',
        turn,
      )
      .flatMap(({ changes }) => JSON.parse(changes) as Change[]);
  }

  cutShort(sessionId: string): { turn: number; open: Open }[] {
    const sql = 'SELECT turn, open FROM turns WHERE sessionId = ? AND open IS NOT NULL';
    return this.#db
      .all<{ turn: number; open: string }>(sql, sessionId)
      .map(({ turn, open }) => ({ turn, open: JSON.parse(open) as Open }));
  }

  /** Gives a session turns that ran in another, oldest first. */
  addComplete(sessionId: string, turns: (Omit<Turn, 'turn'> & { changes: Change[] })[]): void {
    const sql = 'INSERT INTO turns (sessionId, rowId, began) VALUES (?, ?, ?)';
    this.#db.transaction(() => {
      for (const { rowId, began, changes } of turns)
        this.save(this.#db.run(sql, sessionId, rowId, began).rowid, changes, undefined);
    });
  }

  /** Hides the turns from `from` on, or without it brings back those that this rewind hid. */
  markRewound(sessionId: string, rewind: number, from: number | undefined): void {
    if (from === undefined) {
      const sql = 'UPDATE turns SET rewoundBy = NULL WHERE sessionId = ? AND rewoundBy = ?';
      return void this.#db.run(sql, sessionId, rewind);
    }
    const sql = `UPDATE turns SET rewoundBy = ?
      WHERE sessionId = ? AND turn >= ? AND rewoundBy IS NULL`;
    this.#db.run(sql, rewind, sessionId, from);
  }

  /** The turns of all sessions in a folder, newest first. */
  inFolder(cwd: string): (Turn & { openTree: string | null; trees: Trees | null })[] {
    const sql = `SELECT turn, rowId, began, open ->> '$.snapshot.tree' AS openTree, trees
      FROM turns JOIN sessions USING (sessionId) WHERE cwd = ? ORDER BY began DESC`;
    return this.#db
      .all<Turn & { openTree: string | null; trees: string | null }>(sql, cwd)
      .map((turn) => ({ ...turn, trees: JSON.parse(turn.trees ?? 'null') as Trees | null }));
  }

  /** Each folder that has turns, with the time of its oldest. */
  folders(): { cwd: string; oldest: number }[] {
    return this.#db.all(
      'SELECT cwd, min(began) AS oldest FROM turns JOIN sessions USING (sessionId) GROUP BY cwd',
    );
  }

  delete(turns: Turn[]): void {
    const ids = JSON.stringify(turns.map(({ turn }) => turn));
    this.#db.run('DELETE FROM turns WHERE turn IN (SELECT value FROM json_each(?))', ids);
  }
}
