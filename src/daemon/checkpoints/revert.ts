/** Works out the files as they would be without the agent's changes. It writes none of them. */
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { LeftFile } from '../../protocol/changes.ts';
import { inScratch } from '../git/scratch.ts';
import { isTaken } from '../git/taken.ts';
import { blobOf, blobsIn, historiesOf, isRegular, modeOf } from './change.ts';
import type { Change, Edit, Snapshot, Version } from './change.ts';
import { holdersOfMovedText } from './moved-text.ts';
import type { Objects } from './objects.ts';
import type { CheckpointStore } from './store.ts';

type Reason = LeftFile['reason'];

/** A change by one of these authors keeps its file from being touched at all. */
const BARRING: Partial<Record<Change['author'], Reason>> = {
  unsure: 'unsure',
  unexplained: 'unsure',
  'not-kept': 'not-kept',
};

/** `changes` are oldest first, and `now` is the latest snapshot. */
export async function withoutAgent(
  { objects, project }: CheckpointStore,
  changes: Change[],
  now: Snapshot,
): Promise<{ edits: Edit[]; left: LeftFile[] }> {
  const own = changes.filter(({ author }) => author === 'agent');
  const [present, stored] = await Promise.all([
    objects.versionsIn(now.tree),
    objects.sizesOf(blobsIn(own)),
  ]);
  const skipped = new Set(now.skipped);
  const left = new Map<string, Reason>();
  for (const { path, author } of changes) if (BARRING[author]) left.set(path, BARRING[author]);

  const edits = new Map<string, Edit>();
  for (const [path, history] of historiesOf(own)) {
    if (skipped.has(path) || !blobsIn(history).every((blob) => stored.has(blob)))
      left.set(path, 'not-kept');
    if (left.has(path)) continue;
    const before = present.get(path) ?? null;
    const after = await undo(objects, history, before);
    if (after === undefined) left.set(path, 'clash');
    else if (after !== before) edits.set(path, { path, before, after });
  }

  function leave(path: string, reason: Reason): void {
    left.set(path, reason);
    edits.delete(path);
  }
  // The agent's copy of a file that someone else deleted is the only one.
  const deletions = changes.filter(({ author, after }) => author === 'other' && !after);
  const deleted = new Set(deletions.map(({ before }) => before));
  for (const { path, after } of own) {
    const isCopy = deleted.has(after) && !deletions.some((deletion) => deletion.path === path);
    if (isCopy && edits.has(path)) leave(path, 'unsure');
  }

  const isRemoved = (path: string): boolean => edits.get(path)?.after === null;
  // Each file that is left can be a reason to leave another.
  for (let known = -1; known < left.size;) {
    known = left.size;
    for (const { path, before } of edits.values())
      if (!before && isTaken(project.cwd, path, isRemoved)) leave(path, 'clash');
    const losses = changes
      .filter(({ path, author }) => left.has(path) && author !== 'other')
      .map(({ path, before }) => ({ path, before, after: present.get(path) ?? null }));
    for (const path of await holdersOfMovedText(objects, losses, [...edits.values()]))
      leave(path, 'unsure');
  }

  for (const { path, author } of changes)
    if (author === 'other' && !edits.has(path) && !left.has(path)) left.set(path, 'not-agent');
  const paths = [...left.keys()].sort();
  return {
    edits: [...edits.values()],
    left: paths.map((path) => ({ path, reason: left.get(path)! })),
  };
}

/** Takes a file's edits out of its present version. Gives nothing if later changes are in the way. */
async function undo(
  objects: Objects,
  history: Edit[],
  present: Version,
): Promise<Version | undefined> {
  if (present === history[0]?.before) return present;
  let version: Version | undefined = present;
  for (const edit of history.toReversed()) {
    if (version === edit.after) version = edit.before;
    else if (version !== edit.before && edit.before !== edit.after)
      version = await mergeOut(objects, edit, version);
    if (version === undefined) return undefined;
  }
  return version;
}

async function mergeOut(
  objects: Objects,
  { before, after }: Edit,
  held: Version,
): Promise<string | undefined> {
  if (!isRegular(held) || !isRegular(after) || !isRegular(before)) return undefined;
  const mode = modeOf(modeOf(held) === modeOf(after) ? before : held);
  if (blobOf(held) === blobOf(after)) return `${mode} ${blobOf(before)}`;
  return inScratch(async (folder) => {
    const paths = await Array.fromAsync([held, after, before], async (version, index) => {
      const path = join(folder, String(index));
      await writeFile(path, await objects.read(version));
      return path;
    });
    // It fails on a conflict, and on a binary file.
    const merged = await objects.git
      .bytes(['merge-file', '--stdout', ...paths])
      .catch(() => undefined);
    return merged && `${mode} ${await objects.write(merged)}`;
  });
}
