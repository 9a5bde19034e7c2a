/** Gives the files that `git status` lists their diffs. */
import type { ChangedFile, StagedParts, Uncommitted } from '../../protocol/changes.ts';
import { baseTree, withIndexCopy, type Checkout } from './checkout.ts';
import { compare, pathsOf } from './compare.ts';
import { digestOfFiles } from './digests.ts';
import { announce, unstage } from './staging.ts';
import type { Status, StatusEntry, Version } from './status.ts';

/** Further new files are listed without being read, until someone asks for their diffs. */
const MOST_NEW_FILES_READ = 1000;

type Files = Pick<Uncommitted, 'files' | 'parts'>;

/** The diffs that git gave, and the files that it was not asked about. */
interface Diffs extends StagedParts {
  whole: ChangedFile[];
  unread: Set<string>;
}

/** The files in `asked` are read and get their hunks, even if they would not come unasked. */
export async function uncommitted(
  checkout: Checkout,
  status: Status,
  asked: string[] = [],
): Promise<Files> {
  if (status.entries.size === 0) return { files: [] };
  const diffs = await withIndexCopy(checkout, (copy) => readDiffs(copy, status, asked)).catch(
    (error: unknown): Diffs => {
      if (asked.length > 0) throw error;
      // A file may be unreadable, or its old version not fetched. Asking for its diff says which.
      return { whole: [], staged: [], unstaged: [], unread: new Set(status.entries.keys()) };
    },
  );
  return combine(status, diffs);
}

async function readDiffs({ git }: Checkout, status: Status, asked: string[]): Promise<Diffs> {
  const entries = [...status.entries.values()];
  const hasStaged = entries.some(({ isStaged }) => isStaged);
  const base = await baseTree(git);
  const diff = (sides: string[]): Promise<ChangedFile[]> =>
    compare(git, sides, {
      paths: asked,
      keep: (file) => pathsOf(file).some((path) => status.entries.has(path)),
    });

  // With its conflict taken out of this copy of the index, a file is compared with the last commit.
  const conflicts = entries.filter(({ unstaged }) => unstaged === 'conflicted');
  await unstage(git, pathsIn(conflicts));
  const staged = hasStaged ? await diff(['--cached', base]) : [];

  // A diff shows only what the index names.
  const untracked = entries.filter(({ unstaged }) => unstaged === 'untracked');
  const named = new Set(asked);
  const { read = [], unread = [] } = Object.groupBy(untracked, ({ path, isStaged }, index) =>
    index < MOST_NEW_FILES_READ || isStaged || named.has(path) ? 'read' : 'unread',
  );
  const addedByThem = conflicts.filter(({ head, diskMode }) => !head && diskMode);
  await announce(git, pathsIn([...read, ...addedByThem]));

  // Otherwise the list would change shape with the files that happen to be read.
  const options = untracked.length > MOST_NEW_FILES_READ ? ['--no-renames'] : [];
  const whole = await diff([...options, base]);
  const unstaged = hasStaged ? await diff(options) : [];
  return { whole, staged, unstaged, unread: new Set(pathsIn(unread)) };
}

function combine(status: Status, diffs: Diffs): Files {
  const entries = [...status.entries.values()];
  const withoutDiff = (entry: StatusEntry, before?: Version, after?: string): ChangedFile =>
    fileWithoutDiff(entry.path, before, after, diffs.unread.has(entry.path));
  const labelled = (file: ChangedFile): ChangedFile => label(file, status);

  // A change that was staged and then undone in the file is only in the index.
  const files = withMissing(
    diffs.whole.map(onDisk),
    diffs.staged,
    entries.map((entry) => withoutDiff(entry, entry.head, modeOnDisk(entry))),
  );
  const stagedEntries = entries.filter(({ isStaged }) => isStaged);
  if (stagedEntries.length === 0) return { files: files.map(labelled) };

  const staged = withMissing(
    diffs.staged,
    stagedEntries.map((entry) => withoutDiff(entry, entry.head, entry.index?.mode)),
  );
  const unstaged = withMissing(
    diffs.unstaged.map(onDisk),
    // Naming a new folder in the index hides the deletion of a file that had its name.
    files.filter((file) => pathsOf(file).every((path) => !status.entries.get(path)?.isStaged)),
    entries
      .filter((entry) => entry.unstaged)
      .map((entry) => withoutDiff(entry, entry.index, modeOnDisk(entry))),
  );
  return {
    files: files.map(labelled),
    parts: { staged: staged.map(labelled), unstaged: unstaged.map(labelled) },
  };
}

/** The first list, and from each further one the files that are not listed yet. */
function withMissing(...lists: ChangedFile[][]): ChangedFile[] {
  const listed = new Set<string>();
  return lists.flat().filter((file) => {
    const paths = pathsOf(file);
    if (paths.some((path) => listed.has(path))) return false;
    for (const path of paths) listed.add(path);
    return true;
  });
}

/** One that was read has an empty diff, as when only its line endings or its conflict differ. */
function fileWithoutDiff(
  path: string,
  before: Version | undefined,
  modeAfter: string | undefined,
  isUnread: boolean,
): ChangedFile {
  const changeIfPresent = before ? 'update' : 'add';
  return {
    path,
    change: modeAfter ? changeIfPresent : 'delete',
    added: 0,
    removed: 0,
    binary: false,
    blobs: { before: before?.blob },
    modes: { before: before?.mode, after: modeAfter },
    ...(isUnread ? { unread: true } : { hunks: '' }),
  };
}

function label(file: ChangedFile, status: Status): ChangedFile {
  const entries = pathsOf(file).map((path) => status.entries.get(path));
  const isStaged = entries.some((entry) => entry?.isStaged);
  const isConflicted = entries.some((entry) => entry?.unstaged === 'conflicted');
  // Of thousands of new files, each is left as it is. The whole list's digest serves for them.
  if (file.unread && !isStaged && !isConflicted) return file;
  const howMuch = entries.some((entry) => entry?.unstaged) ? 'some' : 'all';
  return {
    ...file,
    staged: isStaged ? howMuch : undefined,
    conflicted: isConflicted || undefined,
    digest: digestOfFiles(status, pathsOf(file)),
  };
}

/** Git gives an id to some files on disk, although it has not stored them. */
function onDisk(file: ChangedFile): ChangedFile {
  return { ...file, blobs: { before: file.blobs.before } };
}

function modeOnDisk({ unstaged, diskMode }: StatusEntry): string | undefined {
  return unstaged === 'untracked' ? '100644' : diskMode;
}

function pathsIn(entries: StatusEntry[]): string[] {
  return entries.map(({ path }) => path);
}
