/** Changes to the index. */
import { baseTree, type Checkout } from './checkout.ts';
import { nulEnded, type Git } from './git.ts';
import type { Status, StatusEntry } from './status.ts';

const FROM_INPUT = ['--pathspec-from-file=-', '--pathspec-file-nul'];
const literally = (paths: string[]): string => nulEnded(paths.map((path) => `:(literal)${path}`));

/** It takes exactly these paths. `git add` would also take a folder that has a deleted file's name. */
export async function stage(git: Git, { entries }: Status, paths: string[]): Promise<void> {
  const { gone = [], present = [] } = Object.groupBy(paths, (path) =>
    entries.get(path)?.unstaged === 'deleted' ? 'gone' : 'present',
  );
  await updateIndex(git, ['--force-remove'], gone);
  await updateIndex(git, ['--add', '--remove', '--replace'], present);
}

export async function unstage(git: Git, paths: string[]): Promise<void> {
  if (paths.length === 0) return;
  await git.text(['reset', '--quiet', await baseTree(git), ...FROM_INPUT], literally(paths));
}

/** Names new files in the index without their content, even outside a sparse checkout's folders. */
export async function announce(git: Git, paths: string[]): Promise<void> {
  if (paths.length === 0) return;
  const add = (...options: string[]): Promise<string> =>
    git.text(['add', '--intent-to-add', '--force', ...options, ...FROM_INPUT], literally(paths));
  // Git before 2.34 neither knows this option nor needs it.
  await add().catch(() => add('--sparse'));
}

/** Makes the index say of these files what it said when their status was read. */
export async function restoreIndex(
  { git, prefix }: Checkout,
  entries: StatusEntry[],
): Promise<void> {
  const pathsWhere = (matches: (entry: StatusEntry) => boolean): string[] =>
    entries.filter(matches).map(({ path }) => path);
  const lines = entries.flatMap(({ path, index, stages = [] }) =>
    [index, ...stages].flatMap((version, stageNumber) =>
      version ? [`${version.mode} ${version.blob} ${stageNumber}\t${prefix}${path}`] : [],
    ),
  );
  const everyPath = entries.map(({ path }) => path);
  await updateIndex(git, ['--force-remove'], everyPath);
  await git.text(['update-index', '-z', '--index-info'], nulEnded(lines));
  await updateIndex(git, ['--skip-worktree'], pathsWhere(isLeftOutOfCheckout));
  const announced = pathsWhere(({ unstaged }) => unstaged === 'announced');
  await announce(git, announced);
  // Without fresh file times in the index, every later status would read these files again.
  await git.maybe(['update-index', '-q', '--unmerged', '--refresh']);
}

/** The file is not on disk, and git does not miss it. */
export function isLeftOutOfCheckout({ index, unstaged, diskStamp }: StatusEntry): boolean {
  return index !== undefined && !unstaged && diskStamp === '';
}

async function updateIndex(git: Git, options: string[], paths: string[]): Promise<void> {
  if (paths.length === 0) return;
  await git.text(['update-index', ...options, '-z', '--stdin'], nulEnded(paths));
}
