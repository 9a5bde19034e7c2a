import { describe, expect, onTestFinished, test } from 'vitest';
import { evaluate, isRunning, standIn, temporaryFolder } from './sandbox.ts';

const ADDRESS = 'http://127.0.0.1:9/?a=1&b=$2#secret';

function open(folder: string, display = ':99') {
  const call = `platform.openAppWindow('${ADDRESS}', '/a profile')`;
  return evaluate('app-window', call, { HOME: folder, PATH: folder, DISPLAY: display });
}

// Elsewhere browsers are found at fixed places, where no stand-in can be put.
describe.runIf(process.platform === 'linux')('the app window', () => {
  test('opens in app mode with its own profile, and outlives the command', async () => {
    const folder = temporaryFolder();
    const chromium = standIn(folder, 'chromium', 'exec /bin/sleep 600');
    expect(await open(folder)).toBe(true);
    await expect.poll(chromium).toBeDefined();
    const { pid, args } = chromium()!;
    onTestFinished(() => void process.kill(pid));
    expect(args.slice(0, 2)).toEqual([`--app=${ADDRESS}`, '--user-data-dir=/a profile']);
    expect(args.includes('--no-sandbox')).toBe(process.getuid?.() === 0);
    expect(isRunning(pid)).toBe(true);
  });

  test.each(['missing', 'broken'])('uses the default browser if Chromium is %s', async (state) => {
    const folder = temporaryFolder();
    if (state === 'broken') standIn(folder, 'chromium', 'exit 1');
    const browser = standIn(folder, 'xdg-open');
    expect(await open(folder)).toBe(true);
    await expect.poll(() => browser()?.args).toEqual([ADDRESS]);
  });

  test('does not open without a browser', async () => {
    expect(await open(temporaryFolder())).toBe(false);
  });

  test('does not open without a display', async () => {
    const folder = temporaryFolder();
    standIn(folder, 'chromium');
    expect(await open(folder, '')).toBe(false);
  });
});
