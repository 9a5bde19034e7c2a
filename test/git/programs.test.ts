import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from './project.ts';

/** `$spy` is a program that leaves a mark. */
const SPY = `spy="$PWD/../spy"; printf '#!/bin/sh\\ntouch "%s"; cat\\n' "$PWD/../ran" > "$spy"; chmod +x "$spy"`;
const FILTERED = `echo '* filter=spy' > .git/info/attributes; git config filter.spy.clean "$spy"`;
const TOUCH = 'touch -d 2020-01-01 a.txt';
const LFS = `git lfs install --local; echo '*.txt filter=lfs' > .git/info/attributes`;
const embed = (name: string) => `git clone . ${name}; git add ${name}; git commit -m Embed`;

test.for([
  { name: 'a filter', setUp: `${FILTERED}; ${TOUCH}` },
  {
    name: 'a filter in an included file',
    setUp: `echo '* filter=spy' > .gitattributes; git config -f more filter.spy.process "$spy"
      git config include.path ../more; ${TOUCH}`,
  },
  {
    name: 'a filter that calls itself LFS',
    setUp: `${LFS}; git config filter.lfs.process "git-lfs filter-process; $spy"; ${TOUCH}`,
  },
  {
    name: 'an LFS extension',
    setUp: `${LFS}; git config lfs.extension.spy.clean "$spy"; git config lfs.extension.spy.smudge cat
      git config lfs.extension.spy.priority 0; ${TOUCH}`,
  },
  {
    name: 'an LFS hook with a command added',
    setUp: `${LFS}; echo "$spy" >> .git/hooks/post-commit`,
  },
  { name: 'a hook on the index', setUp: `cp "$spy" .git/hooks/post-index-change` },
  { name: 'a submodule’s filter', setUp: `${embed('sub')}; cd sub; ${FILTERED}; ${TOUCH}` },
  {
    name: 'a submodule’s file monitor',
    setUp: `${embed('sub')}; git -C sub config core.fsmonitor "$spy"`,
  },
  {
    name: 'the filter of a submodule’s submodule',
    setUp: `git clone . sub; (cd sub; ${embed('deep')}); git add sub; git commit -m Embed
      cd sub/deep; ${FILTERED}; ${TOUCH}`,
  },
])('in a folder that is not trusted, $name never runs', async ({ setUp }, { project }) => {
  project.sh(`${SPY}; echo changed > b.txt; echo new > new.txt; ${setUp}`);
  await project.open();

  expect((await project.changes()).files.map(({ path }) => path)).toContain('b.txt');
  await project.call('git.state');
  await project.call('git.previewDiscard', { paths: ['b.txt'] });
  for (const refused of [
    () => project.call('git.stage', { paths: ['b.txt'], staged: true }),
    () => project.call('git.discard', { paths: ['b.txt'] }),
    () => project.call('git.commit', { message: 'No', all: true }),
    () => project.call('git.pull'),
  ])
    await expect(refused()).rejects.toMatchObject({ code: 'untrusted' });
  expect(existsSync(join(project.cwd, '../ran'))).toBe(false);
});

test('a push to a repository inside an untrusted folder is refused, for its hooks', async ({
  project,
}) => {
  project.sh('git init --bare inner.git; git remote add origin ./inner.git');
  await project.open();
  await expect(project.call('git.push')).rejects.toMatchObject({ code: 'untrusted' });
});

test('Changes says when it skips a filter, and agrees with git once the folder is trusted', async ({
  project,
}) => {
  project.sh(`git config filter.upper.clean 'tr a-z A-Z'; echo 'b.txt filter=upper' > .gitattributes
    git add .gitattributes; git add --renormalize .; git commit -m Filter; touch -d 2020-01-01 b.txt`);
  await project.open();
  expect((await project.changes()).skipsFilters).toBe(true);
  await project.trust();
  expect(await project.changes()).toMatchObject({ files: [], skipsFilters: false });
});
