import { readFile } from 'node:fs/promises';
import { posix } from 'node:path';
import { diskPath } from '../../platform/lossless-text.ts';
import { ReinsError } from '../../protocol/errors.ts';
import type { Params, Result } from '../../protocol/methods.ts';
import { withIndexCopy, type Checkout } from './checkout.ts';
import { digestOfAll, digestOfStaged, staleError } from './digests.ts';
import type { Git } from './git.ts';
import { restoreIndex, stage, unstage } from './staging.ts';
import { readStatus, type Status, type StatusEntry } from './status.ts';

type Request = Omit<Params<'git.commit'>, 'sessionId'>;

/** With a digest, it commits exactly what that names, or nothing. A failure leaves the index as it was. */
export async function commit(checkout: Checkout, request: Request): Promise<Result<'git.commit'>> {
  const { git } = checkout;
  const { message, all = false, digest } = request;
  const shown = await readStatus(checkout);
  const isCurrent = all ? digest === digestOfAll(shown) : digest?.startsWith(digestOfStaged(shown));
  if (digest !== undefined && !isCurrent) throw staleError('committed');
  await refuseConflicts(git, shown, all);

  const toStage = all ? [...shown.entries.values()].filter(({ unstaged }) => unstaged) : [];
  const paths = toStage.map(({ path }) => path);
  let intendedTree: string;
  try {
    await stage(git, shown, paths);
    // Hooks can take minutes. What another program stages meanwhile does not reach this copy.
    intendedTree = await withIndexCopy(checkout, async (copy) => {
      await refuseStagedOutside(copy.git);
      if (digest !== undefined) refuseOtherThan(shown, await readStatus(copy), all);
      const tree = await copy.git.text(['write-tree']);
      await copy.git.text(
        ['commit', '--quiet', '--cleanup=whitespace', '--file=-'],
        message.toWellFormed(),
      );
      return tree;
    });
  } catch (error) {
    // Left staged, they would be committed next time without the fix that a hook asked for.
    await takeBackStaging(checkout, shown, toStage).catch(() => undefined);
    throw error;
  }
  return {
    commit: await git.text(['rev-parse', '--short', 'HEAD']),
    changedByHooks: await adoptHookChanges(checkout, intendedTree),
  };
}

/** If another program has committed meanwhile, the old index would stage the reverse of its work. */
async function takeBackStaging(
  checkout: Checkout,
  shown: Status,
  staged: StatusEntry[],
): Promise<void> {
  if (staged.length === 0 || (await readStatus(checkout)).head !== shown.head) return;
  await restoreIndex(checkout, staged);
}

/** Something can slip into the index between the check of the digest and the copy. */
function refuseOtherThan(shown: Status, now: Status, all: boolean): void {
  if (!all) {
    if (digestOfStaged(now) !== digestOfStaged(shown)) throw staleError('committed');
    return;
  }
  const isAsShown = ({ path, isStaged, diskStamp }: StatusEntry): boolean =>
    !isStaged || shown.entries.get(path)?.diskStamp === diskStamp;
  if (now.head !== shown.head || !now.entries.values().every(isAsShown))
    throw staleError('committed');

  const undone = shown.entries
    .values()
    .find(({ path, isStaged }) => isStaged && !now.entries.has(path));
  if (!undone) return;
  throw new ReinsError(
    'conflict',
    `${undone.path} was listed with a staged change that the file no longer has. Stage or unstage it first.`,
  );
}

/** Committing everything stages a conflict as resolved, which it is only without its markers. */
async function refuseConflicts(git: Git, { entries }: Status, all: boolean): Promise<void> {
  for (const { path, unstaged } of entries.values()) {
    if (unstaged !== 'conflicted') continue;
    const text = await readFile(diskPath(git.cwd, path), 'latin1').catch(() => '');
    if (all && !/^<{7,} [^]*^>{7,} /m.test(text)) continue;
    throw new ReinsError(
      'conflict',
      `${path} has a conflict. Resolve it and stage the file first.`,
    );
  }
}

async function refuseStagedOutside(git: Git): Promise<void> {
  const staged = ['diff', '--cached', '-z', '--name-only', '--no-relative', '--no-renames'];
  const [path] = await git.list([...staged, '--ignore-submodules=none', '--', ':/', ':(exclude).']);
  if (path === undefined) return;
  throw new ReinsError(
    'conflict',
    `${path} is staged, and is outside this project. Commit or unstage it in a terminal first.`,
  );
}

/** A hook such as a formatter stages its changes in the copy, so the real index has to follow. */
async function adoptHookChanges(checkout: Checkout, intendedTree: string): Promise<string[]> {
  const { git, prefix } = checkout;
  const changed = await git.list(['diff-tree', '-r', '-z', '--name-only', intendedTree, 'HEAD']);
  const paths = changed.map((path) => posix.relative(`/${prefix}`, `/${path}`));
  await unstage(git, paths);
  return paths;
}
