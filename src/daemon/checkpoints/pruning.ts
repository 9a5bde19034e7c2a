/** Keeps a store of checkpoints from growing without end. */
import { rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { blobsIn } from './change.ts';
import { formatFile } from './format.ts';
import type { Rewinds } from './rewinds.ts';
import type { CheckpointStore } from './store.ts';
import type { Turn, Turns } from './turns.ts';

export const KEEP_MS = 90 * 24 * 3600_000;
/** The most that the old versions of one project's files may take, besides its present files. */
const MOST_HISTORY_BYTES = 500_000_000;

export interface Tables {
  turns: Turns;
  rewinds: Rewinds;
}

/** Forgets a folder's turns and rewinds that are too old. This needs no store. */
export async function dropExpired(cwd: string, { turns, rewinds }: Tables): Promise<void> {
  const oldest = Date.now() - KEEP_MS;
  turns.delete(turns.inFolder(cwd).filter(({ began, openTree }) => began < oldest && !openTree));
  for (const rewind of rewinds.inFolder(cwd)) if (rewind.at < oldest) await rewinds.delete(rewind);
}

/** Forgets a project's oldest turns until the rest fit. The newest always stays. */
export async function dropBeyondLimit(store: CheckpointStore, turns: Turns): Promise<void> {
  const complete = turns.inFolder(store.project.cwd).filter(({ openTree }) => !openTree);
  const blobsOf = ({ turn }: Turn): string[] => blobsIn(turns.changesOf(turn));
  const uncounted = await store.objects.sizesOf(complete.flatMap(blobsOf));
  let bytes = 0;
  for (const [index, turn] of complete.entries()) {
    for (const blob of blobsOf(turn)) {
      bytes += uncounted.get(blob) ?? 0;
      uncounted.delete(blob);
    }
    if (index > 0 && bytes > MOST_HISTORY_BYTES) return turns.delete(complete.slice(index));
  }
}

/**
 * Removes for good every object that neither the tables nor the index names. While the store is in
 * use, the newest objects stay, since a running turn or a rewind may be about to name them.
 */
export async function collectGarbage(
  { objects, folder, project }: CheckpointStore,
  { turns, rewinds }: Tables,
  isInUse: boolean,
): Promise<void> {
  const { git } = objects;
  const all = turns.inFolder(project.cwd);
  const blobs = await objects.sizesOf([
    ...all.flatMap(({ turn }) => blobsIn(turns.changesOf(turn))),
    ...rewinds.inFolder(project.cwd).flatMap(({ edits }) => blobsIn(edits)),
  ]);
  const trees = await objects.sizesOf(
    all.map(({ openTree }) => openTree).filter((id) => id !== null),
  );
  const entries = [
    ...blobs.keys().map((id) => `100644 blob ${id}\t${id}\n`),
    ...trees.keys().map((id) => `040000 tree ${id}\t${id}\n`),
  ];
  // Only a daemon that was killed can have left these.
  for (const lock of ['refs/kept.lock', 'packed-refs.lock', 'gc.pid'])
    rmSync(join(folder, lock), { force: true });
  await git.text(['update-ref', 'refs/kept', await git.text(['mktree'], entries.join(''))]);
  await git.text(['gc', '--quiet', `--prune=${isInUse ? '10.minutes.ago' : 'now'}`]);
}

/** The time of the last clean-up is that of the store's version file. */
export function markPruned(store: CheckpointStore): void {
  const now = new Date();
  utimesSync(formatFile(store.folder), now, now);
  store.addedBytes = 0;
}
