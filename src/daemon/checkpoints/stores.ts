import { hash } from 'node:crypto';
import { existsSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn } from '../../engines/files.ts';
import { logFailure } from '../../platform/log.ts';
import { Git } from '../git/git.ts';
import { repositoryRoot } from '../git/repository.ts';
import { formatFile, readFormat } from './format.ts';
import {
  collectGarbage,
  dropBeyondLimit,
  dropExpired,
  KEEP_MS,
  markPruned,
  type Tables,
} from './pruning.ts';
import { CheckpointStore } from './store.ts';
import { listChanges, upgradeStore } from './upgrade.ts';

const PRUNE_AFTER_BYTES = 100_000_000;
const PRUNE_AFTER_MS = 7 * 24 * 3600_000;

export interface Surroundings {
  reinsHome: string;
  environment: Promise<NodeJS.ProcessEnv>;
  /** The files and folders of the engines and of Reins. */
  privatePaths(environment: NodeJS.ProcessEnv): string[];
}

interface Opened {
  store: CheckpointStore;
  /** Resolves once the store has the present format, and no clean-up is running. */
  ready: Promise<void>;
  users: number;
}

/** A store that is in use until this is disposed of. */
export interface Lease extends Disposable {
  store: CheckpointStore;
}

/** The stores of all projects: opens, upgrades, prunes and removes them. */
export class CheckpointStores {
  readonly #tables: Tables;
  readonly #surroundings: Surroundings;
  readonly #folder: string;
  readonly #opened = new Map<string, Opened>();

  constructor(tables: Tables, surroundings: Surroundings) {
    this.#tables = tables;
    this.#surroundings = surroundings;
    this.#folder = join(surroundings.reinsHome, 'checkpoints');
  }

  /** Gives nothing for a folder that is in no git repository. */
  async open(cwd: string): Promise<Lease | undefined> {
    const environment = await this.#surroundings.environment;
    const git = new Git(cwd, environment);
    // Every message asks, so git is spared the question where the answer cannot have changed.
    const isOwnRoot = this.#opened.get(cwd)?.store.root === cwd && existsSync(join(cwd, '.git'));
    const root = isOwnRoot ? cwd : await repositoryRoot(git);
    if (!root) return undefined;
    let opened = this.#opened.get(cwd);
    if (opened?.store.root !== root) {
      const privatePaths = this.#surroundings.privatePaths(environment);
      const store = new CheckpointStore(git, { root, folder: this.#folderOf(cwd), privatePaths });
      // The index names each file by its path from the top of the repository.
      if (opened) store.forgetIndex();
      opened = { store, ready: this.#makeReady(store), users: 0 };
      this.#opened.set(cwd, opened);
    }
    return this.#lease(opened);
  }

  /** Prunes a store if much has been added to it. */
  async pruneIfGrown({ addedBytes, project }: CheckpointStore): Promise<void> {
    if (addedBytes > PRUNE_AFTER_BYTES) await this.prune(project.cwd);
  }

  /** Drops what is too old or too much, and frees the space of all that no session needs. */
  async prune(cwd: string): Promise<void> {
    const { turns, rewinds } = this.#tables;
    const folder = this.#folderOf(cwd);
    const exists = readFormat(folder) !== undefined;
    await dropExpired(cwd, this.#tables);
    if (!exists) return;
    const isNeeded = turns.inFolder(cwd).length + rewinds.inFolder(cwd).length > 0;
    if (!isNeeded && !this.#opened.get(cwd)?.users) return this.#remove(folder);
    using lease = await this.open(cwd);
    const opened = this.#opened.get(cwd);
    if (!lease || !opened) return;
    const { store } = lease;
    const pruned = store.exclusively(async () => {
      await dropBeyondLimit(store, turns);
      await collectGarbage(store, this.#tables, opened.users > 1);
      markPruned(store);
    });
    opened.ready = pruned.catch(() => undefined);
    await pruned;
  }

  /** Upgrades and prunes every store that needs it, and removes those that no session needs. */
  async sweep(): Promise<void> {
    const needed = [...this.#tables.turns.folders(), ...this.#tables.rewinds.folders()];
    const folders = new Set(needed.map(({ cwd }) => this.#folderOf(cwd)));
    for (const name of namesIn(this.#folder)) {
      const folder = join(this.#folder, name);
      const isOpen = this.#opened.values().some(({ store }) => store.folder === folder);
      if (!folders.has(folder) && !isOpen) await this.#attempt(() => this.#removeIfIdle(folder));
    }
    for (const { cwd, oldest } of needed) {
      await this.#attempt(async () => {
        if (oldest < Date.now() - KEEP_MS || isDue(this.#folderOf(cwd))) await this.prune(cwd);
      });
    }
  }

  #makeReady(store: CheckpointStore): Promise<void> {
    return store.exclusively(async () => {
      const format = readFormat(store.folder);
      if (format === 1) await upgradeStore(store, this.#tables);
      // A database that was restored from a backup can be older than its store.
      else if (format !== undefined) await listChanges(store, this.#tables);
    });
  }

  async #lease(opened: Opened): Promise<Lease> {
    const { store } = opened;
    opened.users++;
    try {
      await opened.ready;
    } catch (error) {
      this.#opened.delete(store.project.cwd);
      throw error;
    }
    return { store, [Symbol.dispose]: () => opened.users-- };
  }

  /** A store without turns was filled while someone typed a first message, who may yet send it. */
  #removeIfIdle(folder: string): void {
    if (readFormat(folder) === 1 || ageOf(join(folder, 'index')) > PRUNE_AFTER_MS)
      this.#remove(folder);
  }

  #remove(folder: string): void {
    for (const [cwd, { store }] of this.#opened)
      if (store.folder === folder) this.#opened.delete(cwd);
    rmSync(folder, { recursive: true, force: true });
  }

  /** One store that is damaged or too new must not keep the others from being swept. */
  async #attempt(work: () => Promise<void> | void): Promise<void> {
    await Promise.try(work).catch(logFailure('A store of checkpoints could not be cleaned up'));
  }

  #folderOf(cwd: string): string {
    return join(this.#folder, hash('sha256', cwd).slice(0, 24));
  }
}

/** Whether a store has an old format, or has been in use since a clean-up that was long ago. */
function isDue(folder: string): boolean {
  if (readFormat(folder) === 1) return true;
  const sincePruned = ageOf(formatFile(folder));
  return sincePruned > PRUNE_AFTER_MS && ageOf(join(folder, 'index')) < sincePruned;
}

function ageOf(path: string): number {
  return Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);
}
