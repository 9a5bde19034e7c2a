// One build's command line meets the other's daemon, on the same computer.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { version } from '../../package.json';
import { repository } from '../workbench/repository.ts';
import { test } from './released.ts';

test("today's command line takes over from a released daemon that is idle", async ({
  world,
  released,
}) => {
  await released.start();
  const [{ sessionId }] = await released.json('new', '--engine', 'codex');
  await released.json('send', sessionId, 'Hello', '--wait');

  expect(await world.cli('send', sessionId, 'Again', '--wait')).toMatchObject({
    stdout: 'echo: Again\n',
    stderr: '',
  });
  expect((await world.cli('status', '--json')).json).toMatchObject([{ version }]);
});

test.runIf(process.platform === 'linux')(
  "the released command line works with today's daemon, as a script does",
  async ({ world, released }) => {
    const session = await world.session('codex');
    expect((await released.cli('send', session.sessionId, 'Hi', '--wait')).stdout).toBe(
      'echo: Hi\n',
    );
    expect(await released.json('status')).toMatchObject([{ version, pid: world.daemon.pid }]);
  },
);

test('where the address holds no secret, the released command line is told to update', async ({
  world,
  released,
}) => {
  await world.start();
  // As on macOS and Windows.
  const root = world.env.REINS_HOME;
  const { secret: _, ...address } = JSON.parse(readFileSync(join(root, 'daemon.json'), 'utf8'));
  world.write('daemon.json', JSON.stringify(address), { root });

  const message = `This command line (Reins 0.1.0) is older than the running daemon (Reins ${version}). Update this command line.`;
  expect(await released.cli('ls')).toMatchObject({ code: 1, stderr: `reins: ${message}\n` });
});

test('a set-up that failed under the release is run by Try again', async ({ world, released }) => {
  repository(world, { 'a.txt': 'a' });
  await released.start();
  await released.call('project.setUp', { cwd: world.project, command: 'cp ~/needed .' });
  const [{ sessionId, cwd }] = await released.json('new', '--engine', 'codex', '--worktree');
  expect(await released.json('wait', sessionId)).toMatchObject([{ status: 'failed' }]);

  world.write('needed', '', { root: world.home });
  await world.cli('retry', sessionId);
  await world.cli('wait', sessionId);
  expect([existsSync(join(cwd, 'needed')), world.model.requests]).toEqual([true, []]);
});
