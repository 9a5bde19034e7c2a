// Today's app and command line meet a daemon that is newer than they are.
import { fileURLToPath } from 'node:url';
import type { Browser } from 'playwright-core';
import { describe, expect } from 'vitest';
import { version } from '../../package.json';
import { gate, say } from '../../scripted/model.ts';
import { test as base, type App } from '../app/app.ts';
import { phoneWith, tapSend } from '../app/phone.ts';
import { relayFor } from '../remote/remote-world.ts';
import type { World } from '../world.ts';
import { raiseVersion, rebuild, type LaterBuild } from './later-builds.ts';

const test = base.extend<{ rebuilt: LaterBuild; nextVersion: LaterBuild }>({
  rebuilt: [rebuild, { scope: 'file' }],
  nextVersion: [raiseVersion, { scope: 'file' }],
});

function countLoads({ page }: App) {
  const loads = { count: 0 };
  page.on('load', () => (loads.count += 1));
  return loads;
}

async function phoneInSession(browser: Browser, world: World) {
  const relay = await relayFor(world);
  const session = await world.session('codex');
  await session.turn('Earlier');
  const phone = await phoneWith(browser, world, (await world.call('device.pair', {})).link);
  await phone.page.getByRole('link', { name: 'Earlier' }).tap();
  await phone.answered('echo: Earlier');
  await phone.page.evaluate(() => navigator.serviceWorker.ready);
  return { relay, session, phone };
}

describe('a new build with the same version number', { timeout: 180_000 }, () => {
  test('takes over once the daemon is idle, and the app reloads with its draft', async ({
    app,
    world,
    rebuilt,
  }) => {
    const session = await app.openSession();
    const held = gate();
    await session.send(world.model.script('Talk', [say(['Half, ', held, 'and the rest.'])]));
    await held.reached;
    await app.composer.fill('A draft');
    const loads = countLoads(app);

    const meanwhile = await world.run(rebuilt.bin, 'status', '--json');
    expect(meanwhile.json).toMatchObject([{ pid: world.daemon.pid }]);
    expect(meanwhile.stderr).toContain('updated once nothing is running');
    held.open();

    await app.page.locator(rebuilt.mark).waitFor();
    await app.answered('Half, and the rest.');
    expect([await app.composer.inputValue(), loads.count]).toEqual(['A draft', 1]);
    expect((await world.run(rebuilt.bin, 'status')).stderr).toBe('');
  });

  test('is not replaced by the earlier build, whose commands work and say so', async ({
    world,
    rebuilt,
  }) => {
    await world.start({ bin: rebuilt.bin });
    const { json, stderr } = await world.cli('status', '--json');
    expect(json).toMatchObject([{ pid: world.daemon.pid }]);
    expect(stderr).toMatch(/an older build .* Update this command line/);
  });

  test('does not reload the app twice if a cache keeps serving the old page', async ({
    app,
    world,
    rebuilt,
  }) => {
    await app.openSession();
    await keepServingLoadedFiles(app);
    const loads = countLoads(app);
    await world.stop();
    await world.start({ bin: rebuilt.bin });
    await expect.poll(() => loads.count).toBe(1);

    await app.page.getByText('Reload to update this app.').waitFor();
    await app.send('Still works');
    await app.answered('echo: Still works');
    expect(loads.count).toBe(1);
  });

  test('does not reload the app over a draft that could not be stored', async ({
    app,
    world,
    rebuilt,
  }) => {
    await app.openSession();
    await app.page.evaluate(() => {
      for (let size = 1 << 23, count = 0; size >= 1;) {
        try {
          localStorage.setItem(`filler ${count++}`, 'x'.repeat(size));
        } catch {
          size /= 2;
        }
      }
    });
    await app.composer.fill('A draft for which there is no room');
    await world.stop();
    await world.start({ bin: rebuilt.bin });
    await app.page.getByText('Reload to update this app.').waitFor();

    await app.composer.press('Enter');
    await app.page.locator(rebuilt.mark).waitFor();
    await app.answered('echo: A draft for which there is no room');
  });
});

describe('a later version', { timeout: 180_000 }, () => {
  test('tells the command line to update, here and through a relay', async ({
    world,
    nextVersion,
  }) => {
    await relayFor(world);
    await world.cli('join', (await world.call('device.pair', {})).link, '--name', 'desk');
    await world.stop();
    await world.start({ bin: nextVersion.bin });

    for (const [options, daemon] of [
      [[], 'the running daemon'],
      [['--on', 'desk'], 'the computer "desk"'],
    ] as const) {
      const message = `This command line (Reins ${version}) is older than ${daemon} (Reins 99.0.0). Update this command line.`;
      await expect
        .poll(async () => (await world.cli(...options, 'ls', '--json')).json)
        .toEqual([{ error: { code: 'version', message } }]);
    }
    expect((await world.cli('quit')).stdout).toBe('Reins has quit.\n');
  });

  test('has a phone wait with its message, and update itself once its server has', async ({
    browser,
    world,
    nextVersion,
  }) => {
    const { relay, session, phone } = await phoneInSession(browser, world);
    const loads = countLoads(phone);
    await world.stop();
    await world.start({ bin: nextVersion.bin });
    await phone.page
      .getByText('is older than your computer (Reins 99.0.0). Update this app')
      .waitFor();
    await tapSend(phone, 'Waiting');
    await phone.timeline.getByText('On this device').waitFor();
    await phone.composer.fill('A draft');

    await relay.stop();
    relay.bin = nextVersion.bin;
    await relay.start();
    await phone.page.locator(nextVersion.mark).waitFor();
    await phone.answered('echo: Waiting');
    expect([await phone.composer.inputValue(), loads.count]).toEqual(['A draft', 1]);
    expect((await session.story()).slice(2)).toEqual(['user: Waiting', 'assistant: echo: Waiting']);
  });
});

/** Stands in for a cache between the browser and the app's host, which has seen today's files. */
async function keepServingLoadedFiles({ page }: App) {
  const folder = new URL('../../dist/ui/', import.meta.url);
  // Chromium takes a page that a test has answered for one from the internet.
  await page.context().grantPermissions(['local-network-access']);
  await page.route(/\/(session|assets)\//, (route) => {
    const { pathname } = new URL(route.request().url());
    const file = pathname.startsWith('/assets/') ? `.${pathname}` : 'index.html';
    return route.fulfill({ path: fileURLToPath(new URL(file, folder)) });
  });
}
