import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { within } from '../../engines/deadline.ts';
import { log, logFailure } from '../../platform/log.ts';
import type { ChangedFile } from '../../protocol/changes.ts';
import { compare, pathsOf } from '../git/compare.ts';
import { Git } from '../git/git.ts';
import { repositoryRoot } from '../git/repository.ts';
import type { Database } from '../store/database.ts';
import type { Span } from './revert.ts';
import { Shadow } from './shadow.ts';

/** A message waits this long for its checkpoint at most, and then goes without one. */
const PATIENCE_MS = 20_000;

interface Place {
  sessionId: string;
  cwd: string;
}

interface Turn {
  /** The millisecond at which it began, or the next free number. */
  turn: number;
  rowId: string | null;
  before: string;
  after: string | null;
}

/** The project's files at both ends of each turn, for folders that are in a git repository. */
export class Checkpoints {
  readonly #db: Database;
  readonly #reinsHome: string;
  readonly #environment: Promise<NodeJS.ProcessEnv>;
  readonly #shadows = new Map<string, Shadow>();

  constructor(appdata: Database, reinsHome: string, environment: Promise<NodeJS.ProcessEnv>) {
    this.#db = appdata;
    this.#reinsHome = reinsHome;
    this.#environment = environment;
  }

  async shadowOf(cwd: string): Promise<Shadow> {
    const own = new Git(cwd, await this.#environment);
    const folder = join(this.#reinsHome, 'checkpoints', hash('sha256', cwd).slice(0, 24));
    const root = this.#shadows.get(cwd)?.root ?? (await repositoryRoot(own)) ?? cwd;
    const shadow =
      this.#shadows.get(cwd) ?? new Shadow(own, { root, folder, reinsHome: this.#reinsHome });
    this.#shadows.set(cwd, shadow);
    return shadow;
  }

  async isInRepository(cwd: string): Promise<boolean> {
    return (await repositoryRoot(new Git(cwd, await this.#environment))) !== undefined;
  }

  /** A project's first snapshot reads every file, so it starts while the person types. */
  warm(cwd: string): void {
    if (!this.#shadows.has(cwd)) void this.#snapshot(cwd);
  }

  /** Ends the open turn, if there is one, and with `next` begins another. It never rejects. */
  async mark({ sessionId, cwd }: Place, next?: { rowId: string | null }): Promise<void> {
    const began = Date.now();
    const tree = await this.#snapshot(cwd);
    try {
      this.#db.transaction(() => {
        // A turn whose end is unknown counts as having changed nothing.
        this.#db.run(
          'UPDATE turns SET after = coalesce(?, before) WHERE sessionId = ? AND after IS NULL',
          tree ?? null,
          sessionId,
        );
        if (tree && next)
          this.#db.run(
            `INSERT INTO turns (turn, sessionId, rowId, before)
             SELECT max(?, coalesce(max(turn), 0) + 1), ?, ?, ? FROM turns`,
            began,
            sessionId,
            next.rowId,
            tree,
          );
      });
    } catch (error) {
      log.error('A checkpoint could not be recorded', { error });
    }
  }

  /** Oldest first. */
  turns(sessionId: string): Turn[] {
    return this.#db.all(
      'SELECT * FROM turns WHERE sessionId = ? AND rewoundBy IS NULL ORDER BY turn',
      sessionId,
    );
  }

  markRewound(sessionId: string, rewind: number, from: number | undefined): void {
    if (from === undefined)
      this.#db.run(
        'UPDATE turns SET rewoundBy = NULL WHERE sessionId = ? AND rewoundBy = ?',
        sessionId,
        rewind,
      );
    else
      this.#db.run(
        'UPDATE turns SET rewoundBy = ? WHERE sessionId = ? AND turn >= ? AND rewoundBy IS NULL',
        rewind,
        sessionId,
        from,
      );
  }

  /**
   * What the last turn changed, or all turns. Of the latter, files that only others touched are
   * left out.
   */
  async changes(
    { sessionId, cwd }: Place,
    scope: 'turn' | 'session',
    paths?: string[],
  ): Promise<ChangedFile[]> {
    const all = this.turns(sessionId);
    const turns =
      scope === 'turn'
        ? all.slice(
            Math.max(
              0,
              all.findLastIndex(({ rowId }) => rowId),
            ),
          )
        : all;
    const shadow = await this.shadowOf(cwd);
    const spans: Span[] = await Array.fromAsync(turns, async ({ before, after }) => ({
      before,
      after: after ?? (await shadow.snapshot()),
    }));
    const [first, last] = [spans[0], spans.at(-1)];
    if (!first || !last) return [];
    const pairs = spans.map(({ before, after }) => `${before} ${after}\n`).join('');
    const listed = await shadow.git.text(
      ['diff-tree', '--stdin', '-r', '-z', '--name-only', '--relative'],
      pairs,
    );
    const touched = new Set(
      listed.replaceAll(/[\da-f]{40,64} [\da-f]{40,64}(\n|$)/g, '').split('\0'),
    );
    return compare(shadow.git, [first.before, last.after], {
      paths,
      keep: (file) => pathsOf(file).some((path) => touched.has(path)),
    });
  }

  /** After a session in this folder has been deleted. */
  async tidy(cwd: string): Promise<void> {
    const trees = this.#db.all<{ tree: string }>(
      `SELECT DISTINCT value AS tree
       FROM sessions LEFT JOIN turns USING (sessionId), json_each(
         json_array(before, after, rewind ->> '$.files.before', rewind ->> '$.files.after')
       )
       WHERE cwd = ? AND value IS NOT NULL`,
      cwd,
    );
    if (trees.length === 0 || existsSync(cwd))
      await (await this.shadowOf(cwd)).keepOnly(trees.map(({ tree }) => tree));
  }

  async #snapshot(cwd: string): Promise<string | undefined> {
    if (!(await this.isInRepository(cwd))) return undefined;
    const taken = this.shadowOf(cwd).then((shadow) => shadow.snapshot());
    taken.catch(logFailure('No checkpoint could be taken', { cwd }));
    return (await within(PATIENCE_MS, taken)) ? taken : undefined;
  }
}
