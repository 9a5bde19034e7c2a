import { expect } from 'vitest';
import { test } from './project.ts';

test('the preview of a rename names both files', async ({ project }) => {
  project.sh('mv a.txt notes.txt; echo mine >> notes.txt');
  await project.open();
  const [{ path, movedTo, digest }] = (await project.changes()).files;
  const { files } = await project.call('git.previewDiscard', { paths: [path, movedTo], digest });
  expect(files).toMatchObject([
    { path: 'a.txt', effect: 'recreate' },
    { path: 'notes.txt', effect: 'delete' },
  ]);
});

test('a file that only looks deleted is named as overwritten, and comes back after a restart', async ({
  project,
}) => {
  project.sh(`echo A=1 > .env; git add .env; git commit -m Oops
    git rm --cached .env; echo .env > .git/info/exclude; echo KEY=mine > .env; chmod 600 .env`);
  await project.open();
  const { files, digest } = await project.call('git.previewDiscard', { paths: ['.env'] });
  expect(files).toEqual([{ path: '.env', effect: 'overwrite', unstages: true }]);
  await project.call('git.discard', { paths: ['.env'], digest });
  expect(project.sh('cat .env')).toBe('A=1');

  await project.world.restart();
  const { discardId } = (await project.changes()).lastDiscard;
  await project.call('git.undoDiscard', { discardId });
  expect(project.sh('cat .env; find .env -perm 600; git status --porcelain')).toBe(
    'KEY=mine\n.env\nD  .env',
  );
});

test('discarding the unstaged part keeps the staged part', async ({ project }) => {
  project.sh('echo staged > b.txt; git add b.txt; echo unstaged > b.txt');
  await project.open();
  await project.call('git.discard', { paths: ['b.txt'], keepStaged: true });
  expect(project.sh('cat b.txt; git status --porcelain')).toBe('staged\nM  b.txt');
});

test('a staged version comes back even after git has collected it', async ({ project }) => {
  project.sh('echo staged > b.txt; git add b.txt; echo unstaged > b.txt');
  await project.open();
  await project.call('git.discard', { paths: ['b.txt'] });
  project.sh('git gc --prune=now');
  await project.call('git.undoDiscard');
  expect(project.sh('git show :b.txt; cat b.txt')).toBe('staged\nunstaged');
});

test('a discard is refused if its own file has changed, and only then', async ({ project }) => {
  project.sh('echo shown | tee a.txt b.txt');
  await project.open();
  const [a, b] = (await project.changes()).files;
  project.sh('echo unseen > a.txt');
  await expect(project.call('git.discard', { paths: ['a.txt'], digest: a.digest })).rejects.toThrow(
    'changed after they were shown',
  );
  await project.call('git.discard', { paths: ['b.txt'], digest: b.digest });
  expect(project.sh('cat a.txt b.txt')).toBe('unseen\nb');
});

test.for(['b.txt', 'new.txt'])(
  'an undo does not overwrite newer work in %s',
  async (path, { project }) => {
    project.sh(`echo first > ${path}`);
    await project.open();
    await project.call('git.discard', { paths: [path] });
    project.sh(`echo newer > ${path}; echo new.txt > .git/info/exclude`);
    await expect(project.call('git.undoDiscard')).rejects.toThrow('has changed since');
    expect(project.sh(`cat ${path}`)).toBe('newer');
  },
);

test.for(['ignored.log', '../outside', 'lib', 'missing'])(
  '%s is no uncommitted file, so it is not discarded',
  async (path, { project }) => {
    project.sh(`echo '*.log' > .gitignore; echo mine | tee ignored.log ../outside lib/c.txt`);
    await project.open();
    await expect(project.call('git.discard', { paths: [path] })).rejects.toThrow('is not among');
    expect(project.sh('cat ignored.log ../outside lib/c.txt')).toBe('mine\nmine\nmine');
  },
);

test('a file that was announced and then deleted does not come back empty', async ({ project }) => {
  project.sh('echo x > x.txt; git add --intent-to-add x.txt; rm x.txt');
  await project.open();
  await project.call('git.discard', { paths: ['x.txt'] });
  expect(project.sh('git status --porcelain')).toBe('');
});

test('an undo does not overwrite a file that git has since been told to ignore', async ({
  project,
}) => {
  project.sh('echo first > b.txt');
  await project.open();
  await project.call('git.discard', { paths: ['b.txt'] });
  project.sh(`git rm --cached b.txt; git commit -m Untrack
    echo b.txt > .git/info/exclude; echo newer > b.txt`);
  await expect(project.call('git.undoDiscard')).rejects.toThrow('has changed since');
  expect(project.sh('cat b.txt')).toBe('newer');
});
