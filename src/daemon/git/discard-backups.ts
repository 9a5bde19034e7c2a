/** Keeps what each discard threw away, byte for byte, so that it can be undone. */
import { hash, randomUUID } from 'node:crypto';
import { constants, existsSync } from 'node:fs';
import {
  chmod,
  copyFile,
  mkdir,
  readFile,
  readlink,
  rm,
  symlink,
  writeFile,
} from 'node:fs/promises';
import { join, posix } from 'node:path';
import { namesIn } from '../../engines/files.ts';
import { decodeLosslessly, diskPath, encodeLosslessly } from '../../platform/lossless-text.ts';
import { makePrivateFolder, writePrivateFile } from '../../platform/private-files.ts';
import type { DiscardEffect } from '../../protocol/changes.ts';
import { messageOf, ReinsError } from '../../protocol/errors.ts';
import { removeFile, statInside } from './disk.ts';
import type { Git } from './git.ts';
import { SUBMODULE_MODE, type StatusEntry } from './status.ts';

const KEPT_DAYS = 30;
const DAY_MS = 24 * 60 * 60_000;
/** It is written last, so a backup without one was never used. */
const MANIFEST = 'manifest.json';

export interface DiscardStep {
  entry: StatusEntry;
  effect: DiscardEffect;
  resetsIndex: boolean;
}

/** The bytes of a file are beside the manifest, named by the number of its step. */
type SavedFile = { mode: number } | { linkTo: string };

interface Backup {
  discardId: string;
  /** As in `Status`. */
  head: string;
  steps: (DiscardStep & { file?: SavedFile })[];
}

const backupsFolder = (reinsHome: string): string => join(reinsHome, 'discarded');

/** One project's backups. An id starts with its time, so they sort oldest first. */
export class DiscardBackups {
  readonly #folder: string;

  constructor(reinsHome: string, cwd: string) {
    this.#folder = join(backupsFolder(reinsHome), hash('sha256', cwd).slice(0, 24));
  }

  async save(git: Git, head: string, steps: DiscardStep[]): Promise<string> {
    const discardId = `${Date.now()}-${randomUUID().slice(0, 8)}`;
    const folder = join(this.#folder, discardId);
    try {
      makePrivateFolder(folder);
      const saved = await Array.fromAsync(steps, async (step, number) => ({
        ...step,
        file: await saveFile(git.cwd, step.entry.path, join(folder, String(number))),
      }));
      // Once the index no longer names them, `git gc` is free to delete the staged versions.
      for (const blob of stagedBlobs(steps))
        await writeFile(join(folder, blob), await git.bytes(['cat-file', 'blob', blob]));
      const backup: Backup = { discardId, head, steps: saved };
      writePrivateFile(join(folder, MANIFEST), JSON.stringify(backup));
      return discardId;
    } catch (error) {
      await this.remove(discardId);
      throw new ReinsError(
        'storage',
        `Nothing was discarded, because no copy could be kept for undoing it: ${messageOf(error)}`,
      );
    }
  }

  async latest(): Promise<Backup | undefined> {
    const discardId = this.#ids().at(-1);
    return discardId === undefined ? undefined : this.read(discardId);
  }

  /** Without an id, the latest. */
  async read(discardId = this.#ids().at(-1)): Promise<Backup> {
    if (discardId === undefined || !this.#ids().includes(discardId))
      throw new ReinsError(
        'not-found',
        `There is no such discard to undo in this folder. Each is kept for ${KEPT_DAYS} days.`,
      );
    return JSON.parse(await readFile(join(this.#folder, discardId, MANIFEST), 'utf8')) as Backup;
  }

  /** Puts the files back on disk, and the staged versions back among git's objects. */
  async restore(git: Git, { discardId, steps }: Backup): Promise<void> {
    const folder = join(this.#folder, discardId);
    for (const blob of stagedBlobs(steps))
      await git.text(['hash-object', '-w', '--no-filters', join(folder, blob)]);
    for (const [number, { entry, file }] of steps.entries())
      if (file) await restoreFile(git.cwd, entry.path, file, join(folder, String(number)));
  }

  remove(discardId: string): Promise<void> {
    return rm(join(this.#folder, discardId), { recursive: true, force: true });
  }

  #ids(): string[] {
    return namesIn(this.#folder)
      .filter((id) => existsSync(join(this.#folder, id, MANIFEST)))
      .toSorted();
  }
}

export async function pruneDiscardBackups(reinsHome: string): Promise<void> {
  const root = backupsFolder(reinsHome);
  for (const project of namesIn(root)) {
    for (const discardId of namesIn(join(root, project))) {
      if (Date.now() - Number.parseInt(discardId) > KEPT_DAYS * DAY_MS)
        await rm(join(root, project, discardId), { recursive: true, force: true });
    }
  }
}

function stagedBlobs(steps: DiscardStep[]): Set<string> {
  const blobs = steps
    .filter(({ resetsIndex }) => resetsIndex)
    .flatMap(({ entry }) => [entry.index, ...(entry.stages ?? [])])
    .flatMap((version) => (version && version.mode !== SUBMODULE_MODE ? [version.blob] : []));
  return new Set(blobs);
}

async function saveFile(cwd: string, path: string, copy: string): Promise<SavedFile | undefined> {
  const stats = statInside(cwd, path);
  if (stats?.isSymbolicLink())
    return { linkTo: decodeLosslessly(await readlink(diskPath(cwd, path), 'buffer')) };
  if (!stats?.isFile()) return undefined;
  await copyFile(diskPath(cwd, path), copy, constants.COPYFILE_FICLONE);
  return { mode: stats.mode };
}

async function restoreFile(
  cwd: string,
  path: string,
  file: SavedFile,
  copy: string,
): Promise<void> {
  const place = diskPath(cwd, path);
  await removeFile(cwd, path);
  await mkdir(diskPath(cwd, posix.dirname(path)), { recursive: true });
  if ('linkTo' in file) return symlink(encodeLosslessly(file.linkTo), place);
  await copyFile(copy, place, constants.COPYFILE_FICLONE);
  await chmod(place, file.mode);
}
