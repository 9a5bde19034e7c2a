import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { chromium } from 'playwright-core';
import { describe, expect, vi } from 'vitest';
import { Bridge } from '../../src/daemon/tools/browser/bridge.ts';
import { findChromium } from '../../src/platform/app-window.ts';
import { requirePrograms } from '../programs.ts';
import { standIn } from '../stand-in.ts';
import { ENGINES, test, type World } from '../world.ts';
import { callTool, imagesSeenBy, scriptCall, sessionWith } from './calling.ts';

// A test here is up to twenty runs of an engine, beside a browser.
vi.setConfig({ testTimeout: 180_000 });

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

async function shop(world: World, page = PAGE) {
  const orders = [];
  const url = await standIn(world, async (request, response) => {
    if (request.method === 'POST') orders.push(await text(request));
    response
      .setHeader('content-type', 'text/html')
      .end(request.method === 'POST' ? 'Thanks' : page);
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
    expect(snapshot.match(/"old"/g)).toHaveLength(1);
    expect([asked, (await call('log', { tabId, log: 'console' })).output]).toEqual([
      [],
      'log: ready 1',
    ]);
    const page = context.pages().find((one) => one.url().startsWith(url));
    await call('screenshot', { tabId });
    expect(imagesSeenBy(world)).toBe(1);
    // Claude scales an image down itself.
    if (engine === 'codex')
      expect(JSON.stringify(world.model.requests.at(-1).body).length).toBeGreaterThan(2e6);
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
    // Chrome reads a file only when its form is sent.
    world.write('photo.txt', 'never approved');
    await call('type', { tabId, ref: refOf('Name'), text: 'Zoë' });
    await call('click', { tabId, ref: refOf('Order') });
    await expect.poll(() => orders).toHaveLength(1);
    expect(orders).toEqual([expect.stringMatching(/"who"\s+Zoë\r[^]*a photo[^]*"trusted"\s+true/)]);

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
    expect((await call('close', { tabId })).output).toContain("not this session's");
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
  expect(await call('open', { url, tabId, incognito: true })).toContain('is not incognito');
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
  const other = await shop(world);
  const opened = await call('open', { url: other.url, incognito: true });
  const hidden = Number(/\d+/.exec(opened)[0]);
  expect(await call('snapshot', { tabId: hidden })).toContain('"Order"');
  // What was allowed in incognito is not allowed with the person's sign-ins.
  expect((await callTool(world, session, 'browser_open', { url: other.url }, 'no')).asked).toEqual([
    expect.stringContaining('signed in as you'),
  ]);
  expect(await worker.evaluate(`chrome.tabs.get(${hidden})`)).toMatchObject({ incognito: true });
});

const BOOKING = `<title>Rooms: 2 free</title><p>2</p><a href=/terms target=_blank>Terms</a>
  <select aria-label=Country><option>Nigeria<option>Niger</select><input type=date aria-label=Day>
  <script>onchange = ({ target }) => console.log(target.value)</script>
  ${'<p>A long line of small print, one of very many on this page.'.repeat(1000)}<p>The end`;

test('an agent copes with lists, dates, long pages, new tabs and dead ends', async ({
  world,
  skip,
}) => {
  requirePrograms(skip, [findChromium()], 'chromium');
  const session = await sessionWith(world, 'codex', { browser: true }, { model: 'gpt-5.5' });
  const call = async (name: string, args = {}) =>
    (await callTool(world, session, `browser_${name}`, args)).output;
  const framed = await shop(world, '<script>console.log("of another site")</script>');
  const { url } = await shop(world, `<iframe src=${framed.url}></iframe>${BOOKING}`);
  const { worker } = await startChrome(world);
  const tabId = Number(/\d+/.exec(await call('open', { url }))[0]);
  const snapshot = await call('snapshot', { tabId });
  const refOf = (name: string) => Number(new RegExp(`"${name}".*\\[(\\d+)\\]`).exec(snapshot)[1]);
  expect(snapshot).toMatch(/^ "2"$/m);
  expect(await call('snapshot', { tabId, part: 2 })).toContain('The end');

  await call('type', { tabId, ref: refOf('Country'), text: 'Niger' });
  await call('type', { tabId, ref: refOf('Day'), text: '2031-12-30' });
  expect(await call('log', { tabId, log: 'console' })).toBe('log: Niger\nlog: 2031-12-30');
  const requests = await call('log', { tabId, log: 'network' });
  expect(requests).toContain(`200 ${url}/`);
  expect(requests).not.toContain(`${framed.url}/`);
  expect(await call('type', { tabId, ref: refOf('Terms'), text: 'x' })).toContain('takes no text');
  expect(await call('click', { tabId, ref: 999_999 })).toContain('Take a new snapshot');

  const broken = await standIn(world, (request) => void request.socket.destroy());
  expect(await call('open', { url: broken })).toContain('did not load');
  await call('click', { tabId, ref: refOf('Terms') });
  const holderOfTerms = `chrome.tabs.query({}).then(async (tabs) =>
    (await chrome.storage.session.get())[tabs.find(({ url }) => url.endsWith('/terms'))?.id])`;
  await expect.poll(() => worker.evaluate(holderOfTerms)).toBe(session.sessionId);
  expect((await call('tabs')).match(/http.*/g)).toEqual([url, url]);

  const asked = Promise.withResolvers<void>();
  const silent = await standIn(world, () => asked.resolve());
  await session.send(scriptCall(world, 'browser_open', { tabId, url: silent }));
  await session.answer(await session.approval());
  await asked.promise;
  await session.call('session.stop');
  await session.rest();
  expect(await call('open', { tabId, url })).toBe(`Tab ${tabId} is at ${url}.`);

  await session.call('session.configure', { level: 'read-only' });
  expect(await callTool(world, session, 'browser_close', { tabId })).toMatchObject({
    output: 'Closed.',
    asked: ['It changes something.'],
  });
});

test('when a second browser has come and gone, the first is still connected', () => {
  const [first, second] = [{}, {}];
  let peers = [first, second];
  const bridge = new Bridge({ all: () => peers });
  for (const host of peers) bridge.attach(host);
  peers = [first];
  expect(bridge.isConnected).toBe(true);
});
