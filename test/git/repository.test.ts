import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { repository } from '../workbench/repository.ts';
import { test } from '../world.ts';

test('an empty .git folder above the project does not make it a repository', async ({ world }) => {
  mkdirSync(join(world.home, '.git'));
  world.write('a.txt', 'a');
  const session = await world.session('codex');
  const cwd = world.project;

  expect((await world.call('project.inspect', { cwd })).isRepository).toBe(false);
  expect((await world.call('file.find', { cwd, text: 'a' })).paths).toEqual(['a.txt']);
  await expect(session.call('changes.get', { scope: 'tree' })).rejects.toThrow('Run `git init`');
});

test('an empty .git folder in the project does not hide the repository above', async ({
  world,
}) => {
  repository(world, { 'app/a.txt': 'a' });
  const cwd = join(world.project, 'app');
  mkdirSync(join(cwd, '.git'));
  world.write('app/a.txt', 'changed');
  const session = await world.session('codex', { cwd });

  const { files } = await session.call('changes.get', { scope: 'tree' });
  expect(files).toMatchObject([{ path: 'a.txt' }]);
});
