import { existsSync, readdirSync, statSync, watch, type FSWatcher } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { log } from '../../platform/log.ts';

/**
 * Reports every file at one depth in a folder, at once and whenever it changes. It takes a watch for
 * each folder, where a recursive watch would take one for each file on Linux.
 */
export class FolderWatch {
  readonly #root: string;
  readonly #depth: number;
  readonly #report: (path: string) => void;
  readonly #watchers = new Map<string, FSWatcher>();

  constructor({ path, depth }: { path: string; depth: number }, report: (path: string) => void) {
    this.#root = path;
    this.#depth = depth;
    this.#report = report;
    this.#approach();
  }

  close(): void {
    for (const watcher of this.#watchers.values()) watcher.close();
    this.#watchers.clear();
  }

  /** An engine that has never run has no folder yet, so the nearest one above is watched for it. */
  #approach(): void {
    this.close();
    let nearest = this.#root;
    while (!existsSync(nearest) && nearest !== dirname(nearest)) nearest = dirname(nearest);
    if (nearest === this.#root) return this.#enter(nearest, this.#depth);
    const next = join(nearest, relative(nearest, this.#root).split(sep)[0] ?? '');
    const check = (): void => {
      if (existsSync(next)) this.#approach();
    };
    this.#watch(nearest, check);
    check();
  }

  #enter(folder: string, depth: number): void {
    const visit = (name: string): void =>
      depth === 0 ? this.#report(join(folder, name)) : this.#enter(join(folder, name), depth - 1);
    this.#watchers.get(folder)?.close();
    this.#watchers.delete(folder);
    try {
      if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return;
      this.#watch(folder, (name, isListChange) => {
        if (isListChange && !existsSync(this.#root)) this.#approach();
        else if (depth === 0 || isListChange) visit(name);
      });
      readdirSync(folder).forEach(visit);
    } catch (error) {
      log.warn('The sessions in a folder cannot be listed', { folder, error });
    }
  }

  #watch(folder: string, listener: (name: string, isListChange: boolean) => void): void {
    const complain = (error: unknown): void =>
      log.warn('Changes in a folder will show only after a restart', { folder, error });
    try {
      const watcher = watch(
        folder,
        { persistent: false },
        (event, name) => name && listener(name, event === 'rename'),
      );
      this.#watchers.set(folder, watcher.on('error', complain));
    } catch (error) {
      complain(error);
    }
  }
}
