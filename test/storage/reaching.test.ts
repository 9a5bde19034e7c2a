// The command line finds the daemon, whatever is going on in its home.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { markPreparing } from '../../src/daemon/home.ts';
import { takeInstanceLock } from '../../src/daemon/store/instance-lock.ts';
import { BIN, test } from '../world.ts';

/** Runs `reins status` with a clock on which a tenth of a second is more than a minute. */
function impatientStatus(world) {
  const fastClock = 'const now = Date.now; Date.now = () => now() * 1000;';
  const args = ['--import', `data:text/javascript,${fastClock}`, BIN, 'status'];
  const child = spawn(process.execPath, args, { env: world.env });
  const result = { stderr: '', code: once(child, 'close').then(([code]) => code) };
  child.stderr.on('data', (chunk) => (result.stderr += chunk));
  return result;
}

test('a command waits for the daemon that it starts, however long that takes', async ({
  world,
}) => {
  const status = impatientStatus(world);
  expect([await status.code, status.stderr]).toEqual([0, expect.not.stringContaining('answer')]);
});

test('a command waits while another process upgrades the data, and says so', async ({ world }) => {
  mkdirSync(world.env.REINS_HOME, { recursive: true });
  const upgrade = new DisposableStack();
  world.onClose(() => upgrade.dispose());
  upgrade.use(takeInstanceLock(world.env.REINS_HOME));
  upgrade.use(markPreparing(world.env.REINS_HOME));
  const status = impatientStatus(world);
  await expect.poll(() => status.stderr).toContain('upgrading or repairing');
  upgrade.dispose();
  expect(await status.code).toBe(0);
});

test('a daemon whose address file is deleted can still be reached', async ({ world }) => {
  await world.start();
  rmSync(join(world.env.REINS_HOME, 'daemon.json'));
  expect((await world.cli('status', '--json')).json).toMatchObject([{ pid: world.daemon.pid }]);
});
