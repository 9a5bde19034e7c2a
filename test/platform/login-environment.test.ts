import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { bareEnvironment, evaluate, isRunning, onWindows, temporaryFolder } from './sandbox.ts';

const HANG = `/bin/sh -c 'echo $$ > "$HOME/pid"; exec sleep 600'`;

async function logIn(profile: string, own: NodeJS.ProcessEnv = {}) {
  const home = temporaryFolder();
  writeFileSync(join(home, '.bash_profile'), profile);
  const env = await evaluate('login-environment', 'platform.loginEnvironment()', {
    ...bareEnvironment(home),
    SHELL: '/bin/bash',
    ...own,
  });
  return { env, leftBehind: () => isRunning(Number(readFileSync(join(home, 'pid'), 'utf8'))) };
}

describe.skipIf(onWindows)('the login environment', () => {
  test('has what a noisy profile exports, and none of its noise', async () => {
    const { env } = await logIn(`
      printf 'NOISE=1\\0'; seq 100000; echo oops >&2; read answer
      export HTTPS_PROXY='http://127.0.0.1:9/?a=b' NOTE='two\nlines'`);
    expect(env).toMatchObject({ HTTPS_PROXY: 'http://127.0.0.1:9/?a=b', NOTE: 'two\nlines' });
    expect(Object.keys(env).filter((name) => /^(NOISE|REINS_|PWD)/.test(name))).toEqual([]);
  });

  test("keeps the process's own variables, and joins the two PATHs", async () => {
    const { env } = await logIn('export EDITOR=vi PATH=/tools:/usr/bin', {
      EDITOR: 'nano',
      PATH: '/usr/bin:/mine:/bin',
    });
    expect(env).toMatchObject({ EDITOR: 'nano', PATH: '/mine:/tools:/usr/bin:/bin' });
  });

  test('gets past a command that hangs', async () => {
    const { env, leftBehind } = await logIn(`export BEFORE=1; ${HANG}; export AFTER=1`);
    expect(env).toMatchObject({ BEFORE: '1', AFTER: '1' });
    expect(leftBehind()).toBe(false);
  });

  test('gives up on a profile that hangs for good', async () => {
    const { env, leftBehind } = await logIn(`export BEFORE=1; while :; do ${HANG}; done`);
    expect(env.BEFORE).toBe(process.platform === 'linux' ? '1' : undefined);
    expect(leftBehind()).toBe(false);
  });

  test('ends what a profile starts in the background', async () => {
    const script = `"${process.execPath}" -e 'setInterval(() => {}, 1000)'`;
    const { leftBehind } = await logIn(`${script} & echo $! > "$HOME/pid"`);
    expect(leftBehind()).toBe(false);
  });

  test.each([{ SHELL: '/no/such/shell' }, { TMPDIR: '/no/such/folder' }])(
    "is the process's own with %o",
    async (broken) => {
      const { env } = await logIn('', broken);
      expect(env).toMatchObject({ ...broken, PATH: '/usr/bin:/bin' });
    },
  );
});
