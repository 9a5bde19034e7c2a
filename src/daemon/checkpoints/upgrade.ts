/**
 * Takes a store from format 1 to format 2. Each step can be done twice, and the version file is
 * written last, so an upgrade that was killed half-way simply runs again.
 */
import { notKept, type Change, type Edit } from './change.ts';
import { statsOf } from './file-times.ts';
import { writeFormat } from './format.ts';
import { collectGarbage, type Tables } from './pruning.ts';
import type { CheckpointStore } from './store.ts';
import type { Trees } from './turns.ts';

export async function upgradeStore(store: CheckpointStore, tables: Tables): Promise<void> {
  await listChanges(store, tables);
  // The index and the whole trees hold secrets and engines' files, which must go.
  store.forgetIndex();
  await collectGarbage(store, tables, false);
  writeFormat(store.folder);
}

/** Replaces each pair of trees in the tables with the list of the files that differ. */
export async function listChanges(
  store: CheckpointStore,
  { turns, rewinds }: Tables,
): Promise<void> {
  const { cwd } = store.project;
  for (const turn of turns.inFolder(cwd)) {
    if (!turn.trees) continue;
    const sorted = await sortedEdits(store, turn.trees);
    if (!sorted) {
      turns.delete([turn]);
      continue;
    }
    const changes = sorted.kept.map((edit): Change => ({ ...edit, author: 'format-1' }));
    const skipped = sorted.excluded.filter(({ path }) => !store.exclusions.isPrivate(path));
    turns.save(turn.turn, [...changes, ...skipped.map(({ path }) => notKept(path))], undefined);
  }
  for (const rewind of rewinds.inFolder(cwd)) {
    if (!rewind.trees) continue;
    const { kept = [], excluded = [] } = (await sortedEdits(store, rewind.trees)) ?? {};
    // The store holds the only copy of a file that this rewind deleted, and an undo needs it.
    const deleted = excluded.filter(({ path, after }) => !after && !statsOf(cwd, path));
    await rewinds.saveCopies(rewind, kept, store.objects);
    rewinds.setEdits(rewind, [...kept, ...deleted]);
  }
}

/** Gives nothing if the trees are gone. */
async function sortedEdits(
  { objects, exclusions }: CheckpointStore,
  trees: Trees,
): Promise<Record<'kept' | 'excluded', Edit[]> | undefined> {
  const { before } = trees;
  const after = trees.after ?? before;
  const stored = await objects.sizesOf([before, after]);
  if (!stored.has(before) || !stored.has(after)) return undefined;
  const edits = await objects.editsBetween(before, after);
  const { skipped } = await exclusions.sort(edits.map(({ path }) => path));
  const isSkipped = new Set(skipped);
  const { kept = [], excluded = [] } = Object.groupBy(edits, ({ path }) =>
    isSkipped.has(path) || exclusions.isPrivate(path) ? 'excluded' : 'kept',
  );
  return { kept, excluded };
}
