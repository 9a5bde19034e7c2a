import { expect } from 'vitest';
import { test } from './project.ts';

const hook = (name: string, script: string) =>
  `printf '#!/bin/sh\\n%s\\n' '${script}' > .git/hooks/${name}; chmod +x .git/hooks/${name}`;

test('a partly staged file shows what a commit would hold, also on the command line', async ({
  project,
}) => {
  project.sh('echo TOKEN=abc >> b.txt; git add b.txt; sed -i.old s/abc/hidden/ b.txt; rm *.old');
  await project.open();
  const { parts, digest } = await project.changes();
  expect(parts.staged).toMatchObject([{ hunks: '@@ -1 +1,2 @@\n b\n+TOKEN=abc\n' }]);
  expect(parts.unstaged[0].hunks).toContain('-TOKEN=abc\n+TOKEN=hidden\n');
  const diff = (...options: string[]) => project.world.cli('diff', project.sessionId, ...options);
  expect((await diff('--staged')).stdout).toContain('+TOKEN=abc');
  expect((await diff('--scope', 'tree')).stderr).toContain('differ from what is staged');

  await project.call('git.commit', { message: 'Work', digest });
  expect(project.sh('git show HEAD:b.txt')).toBe('b\nTOKEN=abc');
});

test.for([
  { change: 'a new file', all: true, script: 'echo unseen > unseen.txt' },
  {
    change: 'an edit that keeps size and time',
    all: true,
    script: 'cp -p b.txt ../old; echo 2 > b.txt; touch -r ../old b.txt',
  },
  { change: 'a deletion', all: true, script: 'rm lib/c.txt' },
  { change: 'another branch', all: true, script: 'git switch -c other' },
  { change: 'something else being staged', all: false, script: 'git add b.txt' },
  { change: 'another commit', all: false, script: 'git commit -m Other b.txt' },
])('a commit is refused after $change', async ({ all, script }, { project }) => {
  project.sh('echo more >> a.txt; git add a.txt; echo 1 > b.txt');
  await project.open();
  const { digest } = await project.changes();
  project.sh(script);
  const state = () => project.sh('git rev-parse HEAD; git status --porcelain');
  const before = state();

  await expect(project.call('git.commit', { message: 'Work', all, digest })).rejects.toThrow(
    'changed after they were shown',
  );
  expect(state()).toBe(before);
});

test('a commit of what is staged does not mind other files changing', async ({ project }) => {
  project.sh('echo more >> a.txt; git add a.txt');
  await project.open();
  const { digest } = await project.changes();
  project.sh('echo line >> server.log');
  await project.call('git.commit', { message: 'Work', digest });
  expect(project.sh('git show --format= --name-only')).toBe('a.txt');
});

test('what another program stages while a hook runs stays out of the commit', async ({
  project,
}) => {
  project.sh(hook('pre-commit', 'echo x > late.txt; env -u GIT_INDEX_FILE git add late.txt'));
  project.sh('echo more >> a.txt');
  await project.open({ trusted: true });
  await project.call('git.commit', { message: 'Work', all: true });
  expect(project.sh('git show --format= --name-only')).toBe('a.txt');
  expect(project.sh('git status --porcelain')).toBe('A  late.txt');
});

test('a hook that formats a file is reported, and the index follows it', async ({ project }) => {
  project.sh(`${hook('pre-commit', 'echo tidy > b.txt; git add b.txt')}; echo untidy > b.txt`);
  await project.open({ trusted: true });
  const { changedByHooks } = await project.call('git.commit', { message: 'Work', all: true });
  expect([changedByHooks, project.sh('git status --porcelain')]).toEqual([['b.txt'], '']);
});

test('a commit that fails leaves the index as it was', async ({ project }) => {
  project.sh(`${hook('pre-commit', 'exit 1')}
    echo 1 >> a.txt; git add a.txt; echo 2 >> a.txt; rm b.txt; touch new soon; git add -N soon`);
  await project.open({ trusted: true });
  const before = project.sh('git status --porcelain=v2');
  await expect(project.call('git.commit', { message: 'Work', all: true })).rejects.toThrow(
    'failed',
  );
  expect(project.sh('git status --porcelain=v2')).toBe(before);
});

test('a commit that loses to another program’s does not stage the reverse of it', async ({
  project,
}) => {
  project.sh(hook('pre-commit', 'env -u GIT_INDEX_FILE git commit --no-verify -am Other'));
  project.sh('echo more >> a.txt');
  await project.open({ trusted: true });
  await expect(project.call('git.commit', { message: 'Work', all: true })).rejects.toThrow(
    'failed',
  );
  expect(project.sh('git log -1 --format=%s; git status --porcelain')).toBe('Other');
});

test('of the same commit from two screens, one is made and the other is refused', async ({
  project,
}) => {
  project.sh('echo more >> a.txt; echo new > new.txt');
  await project.open();
  const { digest } = await project.changes();
  const commitAll = () => project.call('git.commit', { message: 'Work', all: true, digest });
  const [first, second] = await Promise.allSettled([commitAll(), commitAll()]);
  expect([first, second]).toMatchObject([
    { status: 'fulfilled' },
    { reason: { message: expect.stringContaining('changed after they were shown') } },
  ]);
  expect(project.sh('git log --format=%s; git status --porcelain')).toBe('Work\nFirst');
});

test('files that are ticked in quick succession are all staged', async ({ project }) => {
  const paths = Array.from({ length: 12 }, (_, number) => `new-${number}`).toSorted();
  project.sh(`echo new | tee ${paths.join(' ')}`);
  await project.open();
  await Promise.all(
    paths.map((path) => project.call('git.stage', { paths: [path], staged: true })),
  );
  expect(project.sh('git diff --cached --name-only').split('\n')).toEqual(paths);
});

test('conflict markers are not committed with everything else', async ({ project }) => {
  project.sh(`git switch -c other; echo theirs > b.txt; git commit -am Theirs
    git switch main; echo ours > b.txt; git commit -am Ours; git merge other || true`);
  await project.open();
  const commitAll = () => project.call('git.commit', { message: 'Merge', all: true });
  await expect(commitAll()).rejects.toThrow('b.txt has a conflict');
  project.sh('echo both > b.txt');
  await commitAll();
  expect(project.sh('git show HEAD^2:b.txt HEAD:b.txt')).toBe('theirs\nboth');
});

test('thousands of new files are listed, and all are in the patch and the commit', async ({
  project,
}) => {
  project.sh(String.raw`mkdir new; for n in $(seq 1100); do echo $n > new/$n; done
    printf 'caf\351\n' > "$(printf 'z\351')"`);
  await project.open();
  const { files, digest } = await project.changes();
  expect([files.length, files.at(-1)]).toMatchObject([1101, { path: 'z\udce9', unread: true }]);
  expect((await project.changes(['z\udce9'])).files).toContainEqual(
    expect.objectContaining({ path: 'z\udce9', added: 1, hunks: '@@ -0,0 +1 @@\n+caf\udce9\n' }),
  );

  const reins = `"${process.execPath}" "${import.meta.dirname}/../../bin/reins.js"`;
  const patched = project.sh(`${reins} diff ${project.sessionId} --scope tree > ../patch
    export GIT_INDEX_FILE=../index; git read-tree HEAD; git apply --cached ../patch; git write-tree`);
  await project.call('git.commit', { message: 'Work', all: true, digest });
  expect(project.sh('git rev-parse HEAD^{tree}')).toBe(patched);
});

test('a commit of everything is refused if it would lack a listed change', async ({ project }) => {
  project.sh('echo staged > b.txt; git add b.txt; echo b > b.txt; echo more >> a.txt');
  await project.open();
  const { digest } = await project.changes();
  await expect(project.call('git.commit', { message: 'Work', all: true, digest })).rejects.toThrow(
    'b.txt was listed with a staged change',
  );
  expect(project.sh('git show :b.txt')).toBe('staged');
});
