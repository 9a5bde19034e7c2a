/**
 * Notes each write in a project as it happens. A snapshot alone cannot tell who changed a file that
 * two parties wrote, and Codex does not wait for one before it runs a command.
 */
import { hash } from 'node:crypto';
import { constants, readdirSync, readFileSync, watch, type FSWatcher, type Stats } from 'node:fs';
import { posix } from 'node:path';
import { setImmediate as yieldToRequests } from 'node:timers/promises';
import { decodeLosslessly, diskPath } from '../../platform/lossless-text.ts';
import type { Snapshot, Version } from './change.ts';
import { changedAt, statsOf, type Moment } from './file-times.ts';

/** Linux needs a watch for each folder, from an allowance that the person's other programs share. */
const WATCHES_EACH_FOLDER = process.platform === 'linux';
const MOST_FOLDERS = 8000;
/** A new folder may be one that git ignores, with thousands more inside. */
const MOST_NEW_FOLDERS = 100;
const FOLDERS_AT_ONCE = 500;
const LARGEST_READ_BYTES = 2_000_000;
/** What may be read and held between two snapshots. A busy log must not use it all up. */
const BUDGET = { bytes: 16_000_000, reads: 2000, readsOfOneFile: 50, sightings: 50_000 };

/** A file as it was just after one write. */
export interface Sighting extends Moment {
  /** Absent if the file was not read, as when it is large. */
  version?: Version;
  bytes?: Buffer;
  /** It was made while the last snapshot was taken, which may or may not have it. */
  isRepeated?: boolean;
  /** The path was a folder until now. A folder that is moved takes its files along unreported. */
  wasFolder?: boolean;
}

export class Watcher {
  readonly #cwd: string;
  /** The hash by which the store names its blobs. */
  readonly #algorithm: 'sha1' | 'sha256';
  /** The time of the last snapshot. */
  #since: number;
  readonly #onSighting: () => void;
  readonly #folders = new Map<string, FSWatcher | undefined>();
  #sightings = new Map<string, Sighting[]>();
  /** Paths to look at once all the events that are waiting have come, with the time of the last. */
  readonly #noticed = new Map<string, number>();
  #spent = { bytes: 0, reads: 0, sightings: 0, newFolders: 0 };
  #hasBlindSpots = false;
  #isClosed = false;

  constructor(cwd: string, first: Snapshot, onSighting: () => void) {
    this.#cwd = cwd;
    this.#algorithm = first.tree.length === 40 ? 'sha1' : 'sha256';
    this.#since = first.at;
    this.#onSighting = onSighting;
    this.#watch('.');
  }

  /** Whether it cannot follow everything, so that only snapshots can tell writes apart. */
  get isMissingWrites(): boolean {
    const { bytes, reads, newFolders } = this.#spent;
    const isSpent = bytes >= BUDGET.bytes || reads >= BUDGET.reads || newFolders > MOST_NEW_FOLDERS;
    return this.#hasBlindSpots || isSpent;
  }

  /** Whether a snapshot could find something that the last one did not. */
  get mayHaveNews(): boolean {
    return this.#hasBlindSpots || this.#noticed.size + this.#sightings.size > 0;
  }

  /** Changes in folders that are not watched are found by the next snapshot, and dated by the files. */
  async cover(folders: Iterable<string>): Promise<void> {
    let count = 0;
    for (const folder of folders) {
      this.#watch(folder);
      if (++count % FOLDERS_AT_ONCE === 0) await yieldToRequests();
    }
  }

  /** Hands over each path's sightings, oldest first. Those from `at` on also stay for the next time. */
  take(at: number): Map<string, Sighting[]> {
    this.#lookAtNoticed();
    const taken = this.#sightings;
    this.#sightings = new Map();
    for (const [path, sightings] of taken) {
      const late = sightings.filter(({ latest }) => latest >= at);
      if (late.length > 0)
        this.#sightings.set(
          path,
          late.map((one) => ({ ...one, isRepeated: true })),
        );
    }
    this.#spent = { bytes: 0, reads: 0, sightings: 0, newFolders: 0 };
    this.#since = at;
    return taken;
  }

  close(): void {
    this.#isClosed = true;
    for (const watcher of this.#folders.values()) watcher?.close();
  }

  #watch(folder: string): void {
    if (this.#isClosed || this.#folders.has(folder)) return;
    if (!WATCHES_EACH_FOLDER && folder !== '.') return void this.#folders.set(folder, undefined);
    if (this.#folders.size >= MOST_FOLDERS) return void (this.#hasBlindSpots = true);
    const options = {
      encoding: 'buffer',
      persistent: false,
      recursive: !WATCHES_EACH_FOLDER,
    } as const;
    try {
      const watcher = watch(diskPath(this.#cwd, folder), options, (_, name) => {
        if (name) this.#notice(posix.join(folder, withSlashes(decodeLosslessly(name))));
      });
      this.#folders.set(
        folder,
        watcher.on('error', () => this.#unwatch(folder)),
      );
    } catch {
      // It is gone, or the system allows no more watches.
      this.#hasBlindSpots = true;
    }
  }

  /** A watch follows its folder when that moves, and ends when it is deleted. */
  #unwatch(folder: string): void {
    const prefix = `${folder}/`;
    for (const [path, watcher] of this.#folders) {
      if (path !== folder && !path.startsWith(prefix)) continue;
      watcher?.close();
      this.#folders.delete(path);
    }
  }

  #notice(path: string): void {
    if (!this.#folders.has(posix.dirname(path)) || posix.basename(path) === '.git') return;
    if (this.#noticed.size === 0) setImmediate(() => this.#lookAtNoticed());
    this.#noticed.set(path, Date.now());
  }

  #lookAtNoticed(): void {
    if (this.#noticed.size === 0) return;
    // The loop also visits the files that are found in new folders meanwhile.
    for (const [path, noticedAt] of this.#noticed) this.#lookAt(path, noticedAt);
    this.#noticed.clear();
    if (!this.#isClosed) this.#onSighting();
  }

  #lookAt(path: string, noticedAt: number): void {
    if (this.#spent.sightings++ >= BUDGET.sightings) return;
    const stats = statsOf(this.#cwd, path);
    const wasFolder = this.#folders.has(path);
    if (stats?.isDirectory() && wasFolder && stats.birthtimeMs < this.#since) return;
    if (wasFolder) this.#unwatch(path);
    if (stats?.isDirectory()) this.#enter(path, noticedAt);
    const sightings = this.#sightings.get(path) ?? [];
    const isFile = stats && !stats.isDirectory();
    const content = isFile ? this.#read(path, stats, sightings.length) : { version: null };
    // Dated after the reading, so that it is never older than what was read.
    const moment = changedAt(this.#cwd, path, this.#since, noticedAt);
    sightings.push({ ...content, ...moment, wasFolder: wasFolder && !stats?.isDirectory() });
    this.#sightings.set(path, sightings);
  }

  #enter(folder: string, noticedAt: number): void {
    if (this.#spent.newFolders++ >= MOST_NEW_FOLDERS) return;
    this.#watch(folder);
    try {
      for (const name of readdirSync(diskPath(this.#cwd, folder), 'buffer'))
        this.#noticed.set(`${folder}/${decodeLosslessly(name)}`, noticedAt);
    } catch {
      // It is gone again.
    }
  }

  #read(path: string, stats: Stats, timesSeen: number): Pick<Sighting, 'version' | 'bytes'> {
    const isAffordable =
      timesSeen < BUDGET.readsOfOneFile &&
      this.#spent.bytes < BUDGET.bytes &&
      this.#spent.reads < BUDGET.reads;
    if (!stats.isFile() || stats.size > LARGEST_READ_BYTES || !isAffordable) return {};
    this.#spent.bytes += stats.size;
    this.#spent.reads++;
    try {
      const bytes = readFileSync(diskPath(this.#cwd, path));
      const blob = hash(
        this.#algorithm,
        Buffer.concat([Buffer.from(`blob ${bytes.length}\0`), bytes]),
      );
      return { version: `${stats.mode & constants.S_IXUSR ? '100755' : '100644'} ${blob}`, bytes };
    } catch {
      return {};
    }
  }
}

function withSlashes(path: string): string {
  return process.platform === 'win32' ? path.replaceAll('\\', '/') : path;
}
