/** What `git status` says. It alone decides which files count as changed. */
import { lstatSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { diskPath } from '../../platform/lossless-text.ts';
import type { GitOperation, InnerRepository } from '../../protocol/changes.ts';
import type { Checkout } from './checkout.ts';
import type { Git } from './git.ts';
import { operationIn } from './operation.ts';
import { valueOf } from './settings.ts';

export const SUBMODULE_MODE = '160000';
/** How its id starts, in SHA-1 and in SHA-256. */
const EMPTY_BLOB = /^(e69de29bb2d1|473a0f4c3be8)/;
/** Other requests get their turn after this many files have been looked at. */
const FILES_AT_ONCE = 2000;

export interface Version {
  mode: string;
  blob: string;
}

export interface StatusEntry {
  path: string;
  /** The index differs from the last commit. */
  isStaged: boolean;
  /** How the file differs from the index, if it does. `announced` is `git add --intent-to-add`. */
  unstaged?: 'untracked' | 'announced' | 'modified' | 'deleted' | 'conflicted';
  head?: Version;
  index?: Version;
  /** For a conflict: the common ancestor's version, ours and theirs. */
  stages?: (Version | undefined)[];
  /** The mode that git would give the file. It does not say for an untracked one. */
  diskMode?: string;
  /** Changes whenever the file on disk does. */
  diskStamp: string;
}

export interface Status {
  /** The last commit and the branch, as git's headers give them. */
  head: string;
  operation: GitOperation | undefined;
  entries: Map<string, StatusEntry>;
  repositories: InnerRepository[];
}

export async function readStatus(checkout: Checkout): Promise<Status> {
  const { git, prefix, settings } = checkout;
  const hidesUntracked = /^(no|false|off|0)$/i.test(
    valueOf(settings, 'status.showuntrackedfiles') ?? '',
  );
  const [records, operation] = await Promise.all([
    git.list([
      'status',
      '--porcelain=v2',
      '-z',
      '--branch',
      '--no-ahead-behind',
      '--no-renames',
      `--untracked-files=${hidesUntracked ? 'no' : 'all'}`,
      '--',
      '.',
    ]),
    operationIn(checkout),
  ]);
  const status: Status = { head: '', operation, entries: new Map(), repositories: [] };
  for (const record of records) {
    if (record.startsWith('? ')) addUntracked(status, record.slice(2 + prefix.length));
    else if (/^[1u] /.test(record)) addTracked(status, record, prefix);
    else if (/^# branch\.(oid|head) /.test(record)) status.head += record;
  }
  await correctAnnouncedFiles(git, status);
  await stampFiles(git, status.entries.values());
  return status;
}

function addUntracked({ entries, repositories }: Status, path: string): void {
  // Git lists a repository as one folder.
  if (path.endsWith('/')) {
    repositories.push({ path: path.slice(0, -1), kind: 'nested' });
    return;
  }
  // After `git rm --cached` a file is listed twice: as a staged deletion, and as untracked.
  const entry = entries.get(path) ?? { path, isStaged: false, diskStamp: '' };
  entry.unstaged = 'untracked';
  entries.set(path, entry);
}

/** The records are described under "Porcelain Format Version 2" in git-status(1). */
function addTracked({ entries, repositories }: Status, record: string, prefix: string): void {
  const [type, states = '', submodule = '', ...rest] = record.split(' ');
  const versionCount = type === 'u' ? 3 : 2;
  const modes = rest.splice(0, versionCount + 1).map((mode) => (Number(mode) ? mode : undefined));
  const versions = rest.splice(0, versionCount).map((blob, index) => {
    const mode = modes[index];
    return mode ? { mode, blob } : undefined;
  });
  const path = rest.join(' ').slice(prefix.length);
  const file = { path, diskMode: modes.at(-1), diskStamp: '' };

  if (type === 'u') {
    const head = versions[1];
    entries.set(path, { ...file, isStaged: false, unstaged: 'conflicted', head, stages: versions });
    return;
  }
  if (/[MU]/.test(submodule)) repositories.push({ path, kind: 'submodule' });
  const isStaged = states[0] !== '.';
  const unstaged = unstagedState(states[1], submodule);
  const [head, index] = versions;
  if (isStaged || unstaged) entries.set(path, { ...file, isStaged, unstaged, head, index });
}

function unstagedState(state: string | undefined, submodule: string): StatusEntry['unstaged'] {
  if (state === '.') return undefined;
  if (state === 'A') return 'announced';
  if (state === 'D') return 'deleted';
  // A submodule that is still at the recorded commit has nothing to stage here.
  return state === 'M' && /^S\.(M.|.U)/.test(submodule) ? undefined : 'modified';
}

/** Git describes a file that was announced and then deleted as if the last commit held it, empty. */
async function correctAnnouncedFiles(git: Git, { entries }: Status): Promise<void> {
  const suspects = [...entries.values()].filter(
    ({ unstaged, isStaged, head }) =>
      unstaged === 'deleted' && !isStaged && EMPTY_BLOB.test(head?.blob ?? ''),
  );
  if (suspects.length === 0) return;
  const options = ['--cached', '--ita-visible-in-index', '--relative', '--no-renames'];
  const announced = new Set(await git.list(['diff', '-z', '--name-only', ...options]));
  for (const entry of suspects.filter(({ path }) => announced.has(path))) {
    entry.head = undefined;
    entry.index = undefined;
  }
}

async function stampFiles(git: Git, entries: Iterable<StatusEntry>): Promise<void> {
  let count = 0;
  for (const entry of entries) {
    entry.diskStamp =
      entry.diskMode === SUBMODULE_MODE
        ? ((await git.maybe(['-C', entry.path, 'rev-parse', 'HEAD'])) ?? '')
        : stampOf(git.cwd, entry.path);
    if (++count % FILES_AT_ONCE === 0) await setImmediate();
  }
}

/** A program can set a file's modification time back, but not its change time. */
function stampOf(folder: string, path: string): string {
  try {
    const stats = lstatSync(diskPath(folder, path), { throwIfNoEntry: false });
    return stats && !stats.isDirectory() ? `${stats.size} ${stats.ctimeMs}` : '';
  } catch (error) {
    return (error as NodeJS.ErrnoException).code ?? 'unreadable';
  }
}
