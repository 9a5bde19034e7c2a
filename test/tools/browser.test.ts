import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { chromium } from 'playwright-core';
import { describe, expect } from 'vitest';
import { findChromium } from '../../src/platform/app-window.ts';
import { requirePrograms } from '../programs.ts';
import { standIn } from '../stand-in.ts';
import { ENGINES, test, type World } from '../world.ts';
import { callTool, imagesSeenBy, sessionWith } from './calling.ts';

const PAGE = `<meta charset=utf-8><title>Shop</title><form method=post enctype=multipart/form-data>
  <label>Name <input name=who value=old></label><input type=file name=file aria-label=Photo><input type=hidden name=trusted>
  <button onclick="trusted.value = event.isTrusted">Order</button></form><canvas width=1200 height=600></canvas><script>
  const noise = new ImageData(1200, 600); noise.data.forEach((_, i) => (noise.data[i] = i % 4 < 3 ? Math.random() * 256 : 255));
  document.querySelector('canvas').getContext('2d').putImageData(noise, 0, 0); console.log('ready', chrome.runtime ? 0 : 1)</script>`;

/** The person's Chrome, with the real extension and its real host. */
async function startChrome(world: World) {
  const profile = join(world.home, 'chrome');
  const [{ extension }] = (await world.cli('browser', 'install', '--profile', profile, '--json'))
    .json;
  const context = await chromium.launchPersistentContext(profile, {
    executablePath: findChromium(),
    env: { PATH: world.env.PATH, HOME: world.home },
    viewport: { width: 1280, height: 720 },
    ignoreDefaultArgs: ['--disable-extensions'],
    args: [`--disable-extensions-except=${extension}`, `--load-extension=${extension}`],
  });
  world.onClose(() => context.close());
  const worker = context.serviceWorkers()[0] ?? (await context.waitForEvent('serviceworker'));
  await connected(world, true);
  return { context, worker };
}

const connected = (world: World, is: boolean) =>
  expect
    .poll(async () => (await world.call('tools.get', { cwd: world.project })).hasBrowser)
    .toBe(is);

async function shop(world: World) {
  const orders = [];
  const url = await standIn(world, async (request, response) => {
    if (request.method === 'POST') orders.push(await text(request));
    response
      .setHeader('content-type', 'text/html')
      .end(request.method === 'POST' ? 'Thanks' : PAGE);
  });
  return { url, orders };
}

describe.for(ENGINES)('%s', (engine) => {
  test('an agent fills in a form, uploads, looks and reads logs, and is refused what it may not do', async ({
    world,
    skip,
  }) => {
    requirePrograms(skip, [findChromium()], 'chromium');
    const session = await sessionWith(world, engine, { browser: true });
    const call = (name: string, args = {}, choice?) =>
      callTool(world, session, `browser_${name}`, args, choice);
    const { url, orders } = await shop(world);
    expect((await call('tabs')).output).toContain('Chrome is not connected');
    const { context, worker } = await startChrome(world);

    expect(await call('open', { url }, 'no')).toMatchObject({ output: 'The user declined.' });
    const opened = await call('open', { url });
    expect(opened.asked).toEqual([expect.stringContaining(url)]);
    const tabId = Number(/\d+/.exec(opened.output)[0]);
    const { output: snapshot, asked } = await call('snapshot', { tabId });
    const refOf = (name: string) => Number(new RegExp(`"${name}".*\\[(\\d+)\\]`).exec(snapshot)[1]);
    expect([asked, (await call('log', { tabId, log: 'console' })).output]).toEqual([
      [],
      'log: ready 1',
    ]);
    const page = context.pages().find((one) => one.url().startsWith(url));
    expect((await page.screenshot()).length).toBeGreaterThan(1e6);
    await call('screenshot', { tabId });
    expect(imagesSeenBy(world)).toBe(1);
    expect((await call('scroll', { tabId, pixels: 50 })).output).toBe('Done.');

    world.write('photo.txt', 'a photo');
    world.write('id_rsa', 'key');
    world.write('big.bin', Buffer.alloc(26e6));
    symlinkSync(world.write('outside', 'x', { root: world.home }), join(world.project, 'link'));
    for (const [path, why] of Object.entries({
      id_rsa: 'secret',
      link: 'outside the project',
      'big.bin': 'limit',
      '.': 'regular file',
    })) {
      expect(await call('upload', { tabId, ref: refOf('Photo'), path })).toMatchObject({
        output: expect.stringContaining(why),
        asked: [],
      });
    }
    expect((await call('upload', { tabId, ref: refOf('Photo'), path: 'photo.txt' })).asked).toEqual(
      [expect.stringContaining('It uploads')],
    );
    await call('type', { tabId, ref: refOf('Name'), text: 'Zoë' });
    await call('click', { tabId, ref: refOf('Order') });
    await expect
      .poll(() => orders)
      .toEqual([expect.stringMatching(/"who"\s+Zoë\r[^]*a photo[^]*"trusted"\s+true/)]);

    const [own] = await worker.evaluate('chrome.tabs.query({ url: "about:blank" })');
    expect((await call('snapshot', { tabId: own.id })).output).toContain(
      'was not opened by this session',
    );
    const { port } = await world.call('daemon.status', {});
    for (const address of ['file:///etc/hosts', `http://localhost:${port}/`])
      expect((await call('open', { url: address })).output).toContain('Only web pages');
    await page.goto((await shop(world)).url);
    expect(await call('snapshot', { tabId }, 'no')).toMatchObject({ output: 'The user declined.' });
    await worker.evaluate(`chrome.action.onClicked.dispatch({ id: ${tabId} })`);
    expect((await call('tabs')).output).toBe('No tabs.');
  });
});

test('incognito needs Chrome’s leave, and tabs outlast the extension’s worker', async ({
  world,
  skip,
}) => {
  requirePrograms(skip, [findChromium()], 'chromium');
  const session = await sessionWith(world, 'codex', { browser: true });
  const call = async (name: string, args = {}) =>
    (await callTool(world, session, `browser_${name}`, args)).output;
  const { url } = await shop(world);
  const first = await startChrome(world);
  expect(await call('open', { url, incognito: true })).toContain('Allow in Incognito');

  const tabId = Number(/\d+/.exec(await call('open', { url }))[0]);
  const settings = await first.context.newPage();
  await settings.goto('chrome://extensions');
  const devtools = await first.context.newCDPSession(settings);
  await devtools.send('ServiceWorker.enable');
  await devtools.send('ServiceWorker.stopAllWorkers');
  await connected(world, false);
  await (await first.context.newPage()).goto(url);
  await connected(world, true);
  expect(await call('snapshot', { tabId })).toContain('"Order"');

  const extensionId = new URL(first.worker.url()).host;
  await settings.evaluate(`chrome.developerPrivate.updateProfileConfiguration({ inDeveloperMode: true }).then(() =>
    chrome.developerPrivate.updateExtensionConfiguration({ extensionId: '${extensionId}', incognitoAccess: true }))`);
  await first.context.close();
  await connected(world, false);
  const { worker } = await startChrome(world);
  const hidden = Number(/\d+/.exec(await call('open', { url, incognito: true }))[0]);
  expect(await call('snapshot', { tabId: hidden })).toContain('"Order"');
  expect(await worker.evaluate(`chrome.tabs.get(${hidden})`)).toMatchObject({ incognito: true });
});
