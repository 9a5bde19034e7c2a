import { expect } from 'vitest';
import { version } from '../../package.json';
import { RELEASE } from './released-build.ts';
import { test } from './released.ts';

test("today's command line takes over from a released daemon that is idle", async ({
  world,
  released,
}) => {
  await released.start();
  const [{ sessionId }] = await released.json('new', '--engine', 'codex');
  await released.json('send', sessionId, 'Hello', '--wait');
  expect(await released.json('status')).toMatchObject([{ version: RELEASE.version }]);

  expect((await world.cli('send', sessionId, 'Again', '--wait')).stdout).toBe('echo: Again\n');
  expect((await world.cli('status', '--json')).json).toMatchObject([{ version }]);
});
