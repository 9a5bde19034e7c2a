import { expect } from 'vitest';
import { spawnOwned } from '../../src/platform/processes.ts';
import { findProgram, freePort, requirePrograms } from '../programs.ts';
import { relayFor } from '../remote/remote-world.ts';
import { test } from '../world.ts';

const browser = findProgram('MiniBrowser', '/usr/lib/*/webkit2gtk-4.1');
const tools = ['xvfb-run', 'dbus-run-session', 'WebKitWebDriver'];

test('WebKit pairs and sends', async ({ world, skip }) => {
  requirePrograms(
    skip,
    [browser, ...tools.map((name) => findProgram(name))],
    'webkit2gtk-driver xvfb xauth dbus-x11',
  );
  await relayFor(world);
  await (await world.session('codex')).turn('Earlier');
  const port = freePort();
  const env = {
    PATH: world.env.PATH,
    HOME: world.home,
    WEBKIT_DISABLE_SANDBOX_THIS_IS_DANGEROUS: '1',
  };
  world.onClose(
    spawnOwned(
      'test',
      'xvfb-run',
      ['-a', ...tools.slice(1), `--port=${port}`, '--host=127.0.0.1'],
      { env, stdio: 'ignore' },
    ).end,
  );

  async function post(path: string, body: object = {}) {
    const { value } = await (
      await fetch(`http://127.0.0.1:${port}/session${path}`, {
        method: 'POST',
        body: JSON.stringify(body),
      })
    ).json();
    if (value?.error) throw new Error(`${value.error}: ${value.message}`);
    return value;
  }
  await expect.poll(async () => (await fetch(`http://127.0.0.1:${port}/status`)).ok).toBe(true);
  const { sessionId } = await post('', {
    capabilities: {
      alwaysMatch: {
        timeouts: { implicit: 30_000 },
        'webkitgtk:browserOptions': { binary: browser, args: ['--automation'] },
      },
    },
  });
  const element = async (xpath: string) =>
    `/${sessionId}/element/${Object.values<string>(await post(`/${sessionId}/element`, { using: 'xpath', value: xpath }))[0]}`;

  await post(`/${sessionId}/url`, { url: (await world.call('device.pair', {})).link });
  await post(`${await element('//button[.="Pair"]')}/click`);
  await expect
    .poll(() =>
      post(`/${sessionId}/execute/sync`, { script: 'return document.body.innerText', args: [] }),
    )
    .toContain('Up to date');
  await post(`${await element('//a[contains(., "Earlier")]')}/click`);
  await element('//p[.="echo: Earlier"]');
  await post(`${await element('//textarea')}/value`, { text: 'From WebKit\uE007' });
  await element('//p[.="echo: From WebKit"]');
});
