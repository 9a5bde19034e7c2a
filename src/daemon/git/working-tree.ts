/** The person's own repository: what is not committed, and staging, committing and pushing it. */
import { existsSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { Branch, ChangedFile } from '../../protocol/changes.ts';
import { ReinsError } from '../../protocol/errors.ts';
import { compare, pathsOf } from './compare.ts';
import { nulEnded, type Git } from './git.ts';
import { inScratch } from './scratch.ts';
import { isTaken } from './taken.ts';

const FROM_INPUT = ['--pathspec-from-file=-', '--pathspec-file-nul'];
const literally = (paths: string[]): string => nulEnded(paths.map((path) => `:(literal)${path}`));

/** The last commit, or the empty tree if there is none yet. */
async function base(git: Git): Promise<string> {
  return (
    (await git.maybe(['rev-parse', '--verify', 'HEAD^{tree}'])) ??
    git.text(['hash-object', '-t', 'tree', '--stdin'])
  );
}

/** Without nested repositories, which git lists as folders. */
async function untrackedIn(git: Git): Promise<string[]> {
  const others = await git.list(['ls-files', '-z', '--others', '--exclude-standard']);
  return others.filter((path) => !path.endsWith('/'));
}

export async function uncommitted(git: Git, paths?: string[]): Promise<ChangedFile[]> {
  const [from, index, untracked] = await Promise.all([
    base(git),
    git.text(['rev-parse', '--git-path', 'index']).then((path) => resolve(git.cwd, path)),
    untrackedIn(git),
  ]);
  // A diff shows only what an index names, so new files are named in a copy of it.
  return inScratch(async (folder) => {
    const copy = git.with(
      { 'core.splitIndex': 'false' },
      { GIT_INDEX_FILE: join(folder, 'index') },
    );
    if (existsSync(index)) await cp(index, join(folder, 'index'), { preserveTimestamps: true });
    const namesIn = async (...args: string[]) =>
      new Set(
        await copy.list([
          'diff',
          '-z',
          '--name-only',
          '--relative',
          '--no-renames',
          '--ignore-submodules=dirty',
          ...args,
          '--',
        ]),
      );
    const staged = await namesIn('--cached', from);
    if (untracked.length > 0)
      await copy.text(['add', '--intent-to-add', ...FROM_INPUT], literally(untracked));
    const [files, unstaged] = await Promise.all([
      compare(copy, [from], { paths }),
      staged.size > 0 ? namesIn() : undefined,
    ]);
    // What was staged and then undone in the file would still be committed.
    const listed = new Set(files.flatMap(pathsOf));
    const keep = (file: ChangedFile): boolean => !pathsOf(file).some((path) => listed.has(path));
    if (!staged.isSubsetOf(listed))
      files.push(...(await compare(git, ['--cached', from], { paths, keep })));
    return files.map((file) => {
      const isIn = (names?: Set<string>): boolean => pathsOf(file).some((path) => names?.has(path));
      return {
        ...file,
        blobs: { before: file.blobs.before },
        staged: isIn(staged) ? (isIn(unstaged) ? 'some' : 'all') : undefined,
      };
    });
  });
}

export async function branchOf(git: Git): Promise<Branch> {
  const [name, unpushed, remotes] = await Promise.all([
    git.maybe(['symbolic-ref', '--short', 'HEAD']),
    git.maybe(['rev-list', '--count', 'HEAD', '--not', '--remotes']),
    git.text(['remote']),
  ]);
  return { name: name ?? null, unpushed: Number(unpushed ?? 0), hasRemote: remotes !== '' };
}

export async function stage(git: Git, paths: string[]): Promise<void> {
  await git.text(
    ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'],
    nulEnded(paths),
  );
}

export async function unstage(git: Git, paths: string[]): Promise<void> {
  await git.text(['reset', '--quiet', await base(git), ...FROM_INPUT], literally(paths));
}

/**
 * Staging them first lets one command delete the new ones, and leaves their content in the
 * repository for a while.
 */
export async function discard(git: Git, paths: string[]): Promise<void> {
  const named = new Set(paths);
  const blocked = paths.find((path) => isTaken(git.cwd, path, (other) => named.has(other)));
  if (blocked)
    throw new ReinsError(
      'conflict',
      `${blocked} cannot be brought back: other files are in its place, and would be lost. Move or discard them first.`,
    );
  await stage(git, paths);
  await git.text(
    ['restore', '--staged', '--worktree', `--source=${await base(git)}`, ...FROM_INPUT],
    literally(paths),
  );
}

export async function commit(git: Git, message: string, all: boolean): Promise<string> {
  const stagedIn = (...places: string[]): Promise<string[]> =>
    git.list(['diff', '--cached', '-z', '--name-only', '--no-relative', '--', ...places]);
  const [[outside], inside] = await Promise.all([stagedIn(':/', ':(exclude).'), stagedIn('.')]);
  if (outside)
    throw new ReinsError(
      'conflict',
      `${outside} is staged, and is outside this project. Commit or unstage it in a terminal first.`,
    );
  try {
    if (all) await stageAll(git);
    await git.text(['commit', '--quiet', '--cleanup=whitespace', '--file=-'], message);
  } catch (error) {
    // Left staged, they would be committed next time without the fix that a hook asked for.
    if (all && inside.length === 0) await unstage(git, ['.']);
    throw error;
  }
  return git.text(['rev-parse', '--short', 'HEAD']);
}

/** `git add --all` would take nested repositories too, which Changes does not show. */
async function stageAll(git: Git): Promise<void> {
  await stage(git, await untrackedIn(git));
  await git.text(['add', '--update', '.']);
}

export async function push(git: Git): Promise<void> {
  const hasUpstream = await git.maybe(['rev-parse', '@{upstream}']);
  const remotes = (await git.text(['remote'])).split('\n');
  const remote = remotes.includes('origin') ? 'origin' : remotes[0];
  if (!remote)
    throw new ReinsError('git', 'This repository has no remote. Add one with `git remote add`.');
  await git.text(hasUpstream ? ['push'] : ['push', '--set-upstream', '--', remote, 'HEAD']);
}
