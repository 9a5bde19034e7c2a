import { spawn } from 'node:child_process';
import { describe, expect, onTestFinished, test } from 'vitest';
import {
  evaluate,
  isRunning,
  onWindows,
  scriptUsing,
  standIn,
  temporaryFolder,
} from './sandbox.ts';

async function holdAwake() {
  const folder = temporaryFolder();
  const name = process.platform === 'darwin' ? 'caffeinate' : 'systemd-inhibit';
  // Like the real ones, it runs the command that follows its options.
  const inhibitor = standIn(folder, name, 'for last; do :; done; exec "/bin/$last"');
  const script = scriptUsing('stay-awake', `process.stdin.on('data', platform.stayAwake())`);
  const holder = spawn(process.execPath, script, { env: { HOME: folder, PATH: folder } });
  onTestFinished(() => void holder.kill());
  await expect.poll(inhibitor).toBeDefined();
  const isAwake = () => isRunning(inhibitor()!.pid);
  expect(isAwake()).toBe(true);
  return { holder, isAwake };
}

describe.skipIf(onWindows)('staying awake', () => {
  test('lasts until it is released', async () => {
    const { holder, isAwake } = await holdAwake();
    holder.stdin.write('release');
    await expect.poll(isAwake).toBe(false);
    expect(isRunning(holder.pid!)).toBe(true);
  });

  test('ends when the process is killed', async () => {
    const { holder, isAwake } = await holdAwake();
    holder.kill('SIGKILL');
    await expect.poll(isAwake).toBe(false);
  });

  test('is no error where the program is missing', async () => {
    const env = { PATH: temporaryFolder() };
    expect(await evaluate('stay-awake', `(platform.stayAwake()(), 'done')`, env)).toBe('done');
  });
});
