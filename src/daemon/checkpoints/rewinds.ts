import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { makePrivateFolder } from '../../platform/private-files.ts';
import type { Database } from '../store/database.ts';
import type { Edit } from './change.ts';
import type { Objects } from './objects.ts';
import type { Trees } from './turns.ts';

/** What one rewind did to the files. */
export interface Rewind {
  sessionId: string;
  /** Counts from 1 in each session. */
  number: number;
  /** In epoch milliseconds. */
  at: number;
  edits: Edit[];
  /** In place of `edits`, until a store of format 1 has been upgraded. */
  trees: Trees | null;
}

type Key = Pick<Rewind, 'sessionId' | 'number'>;
type Stored = Omit<Rewind, 'edits' | 'trees'> & { edits: string; trees: string | null };

/** The table `rewinds`, and the copies of the files that each rewind replaced. */
export class Rewinds {
  readonly #db: Database;
  readonly #folder: string;

  constructor(appdata: Database, dataFolder: string) {
    this.#db = appdata;
    this.#folder = join(dataFolder, 'rewound');
  }

  /** Holds ordinary copies, which need neither Reins nor git to be read. */
  folderOf({ sessionId, number }: Key): string {
    return join(this.#folder, sessionId, String(number));
  }

  /** Call before the files change, so that a crash in between loses nothing. */
  async add(sessionId: string, edits: Edit[], objects: Objects): Promise<Key> {
    const sql = `INSERT INTO rewinds (sessionId, number, at, edits)
      SELECT ?1, coalesce(max(number), 0) + 1, ?2, ?3 FROM rewinds WHERE sessionId = ?1
      RETURNING sessionId, number`;
    const key = this.#db.get<Key>(sql, sessionId, Date.now(), JSON.stringify(edits))!;
    await this.saveCopies(key, edits, objects);
    return key;
  }

  async saveCopies(key: Key, edits: Edit[], objects: Objects): Promise<void> {
    const replaced = new Map(edits.map(({ path, before }) => [path, before]));
    if (!replaced.values().some(Boolean)) return;
    makePrivateFolder(this.#folder);
    await objects.copyOut(replaced, this.folderOf(key));
  }

  setEdits({ sessionId, number }: Key, edits: Edit[]): void {
    const sql = 'UPDATE rewinds SET edits = ?, trees = NULL WHERE sessionId = ? AND number = ?';
    this.#db.run(sql, JSON.stringify(edits), sessionId, number);
  }

  /** Newest first. */
  of(sessionId: string): Rewind[] {
    const sql = 'SELECT * FROM rewinds WHERE sessionId = ? ORDER BY number DESC';
    return this.#db.all<Stored>(sql, sessionId).map(parse);
  }

  inFolder(cwd: string): Rewind[] {
    const sql = 'SELECT rewinds.* FROM rewinds JOIN sessions USING (sessionId) WHERE cwd = ?';
    return this.#db.all<Stored>(sql, cwd).map(parse);
  }

  /** Each folder that has rewinds, with the time of its oldest. */
  folders(): { cwd: string; oldest: number }[] {
    return this.#db.all(
      'SELECT cwd, min(at) AS oldest FROM rewinds JOIN sessions USING (sessionId) GROUP BY cwd',
    );
  }

  async delete(key: Key): Promise<void> {
    await rm(this.folderOf(key), { recursive: true, force: true });
    this.#db.run(
      'DELETE FROM rewinds WHERE sessionId = ? AND number = ?',
      key.sessionId,
      key.number,
    );
  }

  /** For a session that has been deleted, and has taken its rows along. */
  deleteCopiesOf(sessionId: string): Promise<void> {
    return rm(join(this.#folder, sessionId), { recursive: true, force: true });
  }
}

function parse({ edits, trees, ...rewind }: Stored): Rewind {
  return {
    ...rewind,
    edits: JSON.parse(edits) as Edit[],
    trees: JSON.parse(trees ?? 'null') as Trees | null,
  };
}
