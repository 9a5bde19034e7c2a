// Plain git is the oracle: each check asks it the same question, or has it do the same thing.
import { expect } from 'vitest';
import { pathsOf } from '../../src/daemon/git/compare.ts';
import type { ChangedFile, Uncommitted } from '../../src/protocol/changes.ts';
import { CHECKOUTS, EVERYDAY_CHANGES } from './checkouts.ts';
import { test, type Project } from './project.ts';

const CONFLICT = /^(U.|.U|AA|DD)$/;
const OPERATIONS = {
  am: 'am session',
  rebase: 'rebase in progress',
  merge: /git merge --abort|still merging/,
  'cherry-pick': 'cherry-picking',
  revert: 'reverting',
  bisect: 'bisecting',
};
/** The bytes and modes of all files, and the index. */
const SNAPSHOT = `
  find . -name .git -prune -o -type f -exec cksum {} + | sort
  find . -name .git -prune -o -type l -print -exec readlink {} ';' -o -perm -100 -type f -print | sort
  git --no-optional-locks status --porcelain -uall; git ls-files --stage -t`;

test.for(CHECKOUTS)(
  'Changes, discard and commit agree with git in $name',
  async (kind, { project }) => {
    project.sh(kind.setUp);
    await project.open({ folder: kind.project, trusted: kind.trusted });
    if (!kind.asItIs) project.sh(EVERYDAY_CHANGES);

    const changes = await project.changes();
    expectSameStatus(project, changes);
    await expectDiscardAndUndo(project, changes);
    await expectCommits(project);
  },
);

function gitStatus(project: Project) {
  const prefix = project.sh('git rev-parse --show-prefix');
  const untracked = project.sh('git config status.showUntrackedFiles || echo all');
  return project
    .sh(`git --no-optional-locks status --porcelain -z --no-renames -u${untracked} .`)
    .split('\0')
    .filter(Boolean)
    .map((record) => ({
      code: record.slice(0, 2),
      path: record.slice(3 + prefix.length).replace(/\/$/, ''),
    }));
}

const sorted = (paths: string[]) => [...new Set(paths)].toSorted();
const named = (files: ChangedFile[]) => sorted(files.flatMap(pathsOf));

function expectSameStatus(project: Project, changes: Uncommitted) {
  const { files, parts = { staged: [], unstaged: files }, repositories } = changes;
  const status = gitStatus(project);
  const listed = (matches: (code: string) => boolean) =>
    sorted(status.filter(({ code }) => matches(code)).map(({ path }) => path));
  const inner = repositories.map(({ path }) => path);

  expect(sorted([...named(files), ...inner])).toEqual(listed(() => true));
  expect(named(parts.staged)).toEqual(
    listed((code) => /^[^ ?]/.test(code) && !CONFLICT.test(code)),
  );
  expect(sorted([...named(parts.unstaged), ...inner])).toEqual(listed((code) => code[1] !== ' '));
  expect(named(files.filter((file) => file.conflicted))).toEqual(
    listed((code) => CONFLICT.test(code)),
  );
  expect([...files, ...parts.unstaged].filter(({ hunks }) => hunks === undefined)).toEqual([]);

  const words = project.sh('git --no-optional-locks status --long');
  const operation = Object.entries(OPERATIONS).find(([, sign]) => words.match(sign))?.[0];
  expect(changes.operation?.kind).toBe(operation);
  expect(changes.branch.name ?? '').toBe(project.sh('git branch --show-current'));
}

async function expectDiscardAndUndo(project: Project, { files, digest }: Uncommitted) {
  const before = project.sh(SNAPSHOT);
  // Git does not discard inside a submodule either.
  const paths = named(files.filter(({ modes }) => modes.after !== '160000'));
  await project.call('git.discard', { paths, digest });
  expect(gitStatus(project).filter(({ path }) => paths.includes(path))).toEqual([]);

  await project.call('git.undoDiscard');
  expect(project.sh(SNAPSHOT)).toBe(before);
}

/** First what is staged, and then all the rest. */
async function expectCommits(project: Project) {
  const conflicts = named((await project.changes()).files.filter((file) => file.conflicted));
  if (conflicts.length > 0) {
    await expect(project.call('git.commit', { message: 'No' })).rejects.toThrow('has a conflict');
    await project.call('git.stage', { paths: conflicts, staged: true });
  }

  const { parts, digest, operation } = await project.changes();
  if (parts) {
    const tree = project.sh('git write-tree');
    await expectCommit(project, { digest }, tree, parts.staged);
    const parents = project.sh('git log -1 --format=%P').split(' ');
    expect(parents.length === 2).toBe(operation?.kind === 'merge');
  }

  const rest = await project.changes();
  if (rest.files.length === 0) return;
  const inner = rest.repositories.map(({ path }) => `':!${path}'`).join(' ');
  const tree = project.sh(`
    index=$(git rev-parse --path-format=absolute --git-path index); cp -p "$index" "$index.oracle"
    export GIT_INDEX_FILE="$index.oracle"
    git add --sparse $([ "$(git config status.showUntrackedFiles)" = no ] && echo -u || echo -A) . ${inner}
    git write-tree`);
  if (tree === project.sh('git rev-parse HEAD^{tree}')) {
    await expect(project.call('git.commit', { message: 'No', all: true })).rejects.toThrow(
      /nothing|no changes/,
    );
    return;
  }
  await expectCommit(project, { digest: rest.digest, all: true }, tree, rest.files);
  expect((await project.changes()).files).toEqual([]);
}

/** The commit is the one that git would make, and its lines are those that were shown. */
async function expectCommit(
  project: Project,
  options: { digest: string; all?: boolean },
  tree: string,
  shown: ChangedFile[],
) {
  await project.call('git.commit', { message: 'Work', ...options });
  expect(project.sh('git rev-parse HEAD^{tree}')).toBe(tree);

  const changedLines = (patch: string) => (patch.match(/^[+-](?!\+\+ |-- ).*/gm) ?? []).toSorted();
  const committed = project.sh('git show --format= --first-parent --no-color -M');
  expect(changedLines(shown.map(({ hunks }) => hunks).join(''))).toEqual(changedLines(committed));
}
