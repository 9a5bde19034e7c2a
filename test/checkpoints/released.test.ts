import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect } from 'vitest';
import { edit, meanwhile, run, say, write } from '../../scripted/model.ts';
import type { Reply } from '../../scripted/model.ts';
import { eventually } from '../control/steps.ts';
import { test, type Released } from '../upgrade/released.ts';
import { filesOf, repository } from '../workbench/repository.ts';
import type { World } from '../world.ts';
import { dotfiles, storedIn, storeOf } from './stored.ts';

async function releasedTurn(world: World, released: Released, cwd: string, replies: Reply[]) {
  await released.start();
  const [{ sessionId }] = await released.json('new', '--engine', 'codex', '--cwd', cwd);
  const prompt = world.model.script('Work', ...replies, [say('Done.')]);
  const [{ operationId: rowId }] = await released.json('send', sessionId, prompt, '--wait');
  return { sessionId, rowId };
}

test('of a turn that the release recorded, only what its rows account for is rewound', async ({
  world,
  released,
}) => {
  repository(world, { 'edited.txt': 'a\n', 'both.txt': 'a\n' });
  const person = meanwhile(() => {
    world.write('mine.txt', 'mine\n');
    world.write('both.txt', 'b\nmine\n');
  });
  const turn = await releasedTurn(world, released, world.project, [
    [edit('edited.txt', 'a', 'b')],
    [edit('both.txt', 'a', 'b')],
    [person, run('echo made > made.txt')],
  ]);
  await released.stop();

  await world.start();
  expect((await world.call('rewind.apply', turn)).conflicts).toEqual(['both.txt', 'mine.txt']);
  expect(filesOf(world)).toEqual({
    'edited.txt': 'a\n',
    'both.txt': 'b\nmine\n',
    'mine.txt': 'mine\n',
  });
});

test('the secrets that the release stored go, also if that upgrade is killed half-way', async ({
  world,
  released,
}) => {
  const inHome = dotfiles(world);
  const turn = await releasedTurn(world, released, world.home, [
    [
      meanwhile(() => void inHome('.ssh/config', 'SECRET changed')),
      write('.vimrc', 'set number\n'),
    ],
  ]);
  await released.stop();
  expect(storedIn(world)).toContain('SECRET');

  // A `git` that kills the daemon, once, when it is about to remove the old objects.
  const git = execFileSync('which', ['git'], { env: world.env, encoding: 'utf8' }).trim();
  const script = `#!/bin/sh\nif [ "$1" = gc ]; then rm "$0"; kill -9 $PPID; exit 1; fi\nexec ${git} "$@"\n`;
  world.write('tmp/bin/git', script, { root: world.home, mode: 0o755 });
  world.env.PATH = join(world.home, 'tmp/bin') + delimiter + world.env.PATH;
  await world.start();
  await eventually(() => world.daemon?.signalCode);

  await world.start();
  await eventually(() => existsSync(join(storeOf(world), 'reins-format')));
  expect(storedIn(world)).not.toMatch(/SECRET|\.codex/);
  expect((await world.call('rewind.apply', turn)).files).toMatchObject([
    { path: '.vimrc', change: 'delete' },
  ]);
  expect(readFileSync(join(world.home, '.ssh/config'), 'utf8')).toBe('SECRET changed');
});

test('undoing a rewind of the release brings back the person’s files that it deleted', async ({
  world,
  released,
}) => {
  repository(world, { 'a.txt': 'a\n' });
  const own = { 'mine.txt': 'mine\n', '.env': 'SECRET=1\n' };
  const person = meanwhile(() =>
    Object.entries(own).forEach(([path, text]) => world.write(path, text)),
  );
  const { sessionId, rowId } = await releasedTurn(world, released, world.project, [
    [person, run('true')],
  ]);
  await released.json('rewind', sessionId, rowId);
  await released.stop();
  expect(filesOf(world)).toEqual({ 'a.txt': 'a\n' });

  await world.start();
  await world.call('rewind.undo', { sessionId });
  expect(filesOf(world)).toEqual({ 'a.txt': 'a\n', ...own });
});
