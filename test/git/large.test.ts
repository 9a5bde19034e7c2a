import { expect } from 'vitest';
import { test } from './project.ts';

const MANY_FILES = 'mkdir new; for n in $(seq 1000); do echo $n > new/$n; done; seq 3 > z.txt';

test('the command line counts the lines of every one of thousands of new files', async ({
  project,
}) => {
  project.sh(MANY_FILES);
  await project.open();
  const options = ['--scope', 'tree', '--stat', '--json'];
  const { json } = await project.world.cli('diff', project.sessionId, ...options);
  expect(json.at(-1)).toMatchObject({ path: 'z.txt', added: 3 });
});

test('a commit is refused after an edit to a new file that was listed unread', async ({
  project,
}) => {
  project.sh(MANY_FILES);
  await project.open();
  const { files, digest } = await project.changes();
  expect(files.at(-1)).toMatchObject({ path: 'z.txt', unread: true });
  project.sh('cp -p z.txt ../old; seq 4 6 > z.txt; touch -r ../old z.txt');
  await expect(project.call('git.commit', { message: 'Work', all: true, digest })).rejects.toThrow(
    'changed after they were shown',
  );
});

test('a diff that is too large hides no other, and the command line says that it is missing', async ({
  project,
}) => {
  project.sh(String.raw`echo more >> b.txt; head -c 51000000 /dev/zero | tr '\0' x > data.json`);
  await project.open();
  const { stdout, stderr, code } = await project.world.cli(
    'diff',
    project.sessionId,
    '--scope=tree',
  );
  expect(stdout).toContain('+more');
  expect([code, stderr]).toEqual([1, expect.stringContaining('incomplete: it lacks data.json')]);
});
