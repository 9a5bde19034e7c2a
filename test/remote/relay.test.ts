import { once } from 'node:events';
import { globSync, readFileSync } from 'node:fs';
import { get } from 'node:http';
import * as fc from 'fast-check';
import { expect } from 'vitest';
import { WebSocket } from 'ws';
import { say, write } from '../../scripted/model.ts';
import { concat, NO_BYTES, randomBytes, toBase64 } from '../../src/channel/bytes.ts';
import { readHeader, writeHeader } from '../../src/channel/envelope.ts';
import { identityOf } from '../../src/channel/keys.ts';
import { readPairingLink } from '../../src/channel/links.ts';
import { dialRelay } from '../../src/channel/relay-socket.ts';
import { dialChannel } from '../../src/client/remote.ts';
import { SessionList } from '../../src/client/session-list.ts';
import { until } from '../../src/client/store.ts';
import { SEED } from '../crash/random.ts';
import { transcript } from '../history/terminal.ts';
import { TestSession } from '../session.ts';
import { test, type World } from '../world.ts';
import { Middle } from './middle.ts';
import { paired, relayFor, TestRelay } from './remote-world.ts';

async function behindMiddle(world: World) {
  const relay = await new TestRelay(world).start();
  const middle = await Middle.before(world, () => relay.url);
  await relay.admit(world, { url: middle.url });
  return { relay, middle };
}

/** A peer that speaks to the relay directly. */
function rawPeer(url: string, identity, as) {
  const [messages, envelopes] = [[], []];
  const [opened, closed] = [Promise.withResolvers(), Promise.withResolvers()];
  dialRelay(
    url,
    { identity, as },
    {
      opened: opened.resolve,
      closed: closed.resolve,
      message: (one) => messages.push(one),
      envelope: (one) => envelopes.push(one),
    },
  );
  return { messages, envelopes, opened: opened.promise, closed: closed.promise };
}

test('nothing of a session reaches the relay, and each device gets only what it asked for', async ({
  world,
}) => {
  const { relay, middle } = await behindMiddle(world);
  const { link } = await world.call('device.pair', {});
  const [phone, tablet] = [await paired(world, 'MARKER phone', link), await paired(world)];
  const tabletHeard = [];
  tablet.client.onEvent(({ method }) => tabletHeard.push(method));
  const list = new SessionList(tablet.client);
  const session = new TestSession(phone, (await world.session('claude')).sessionId);
  await session.send(
    world.model.script('MARKER prompt', [write('MARKER.txt', 'MARKER')], [say('MARKER said')]),
  );
  await session.row(({ text }) => text === 'MARKER said');
  await until(list, (all) => all?.[0]?.title === 'MARKER prompt');

  const files = globSync(`${relay.env.REINS_HOME}/relay/*`).map((file) => readFileSync(file));
  const all = Buffer.concat([
    ...middle.seen.map(({ data }) => data),
    ...files,
    Buffer.from(relay.log),
  ]);
  expect(all.length).toBeGreaterThan(10_000);
  for (const secret of ['MARKER', world.project, session.sessionId, readPairingLink(link).secret])
    expect(all.includes(secret)).toBe(false);
  expect(new Set(tabletHeard).difference(new Set(['notification', 'history.indexing']))).toEqual(
    new Set(['session.changed']),
  );
});

test.for([
  ['replays', (frame) => [frame, frame]],
  ['edits', (frame) => [Buffer.from(frame.with(-1, frame.at(-1) ^ 1))]],
  ['relabels', (frame) => [Buffer.from(frame.with(10, frame[10] ^ 1))]],
  ['holds back, and so reorders,', () => []],
])(
  'a relay that %s a frame ends the channel, and nothing runs twice',
  async ([, spoil], { world }) => {
    const { middle } = await behindMiddle(world);
    const phone = await paired(world);
    const session = new TestSession(phone, (await world.session('codex')).sessionId);
    await session.until(Boolean);
    let left = 1;
    middle.meddle = ({ data, isBinary, to }) =>
      isBinary && to === 'computer' && left-- > 0 ? spoil(data) : [data];

    const broke = until(phone.client.status, ({ state }) => state === 'offline');
    await Promise.all([broke, session.send('Hello'), session.call('session.detail')]);
    await session.row(({ text }) => text === 'echo: Hello');
    await session.rest();
    expect(await session.story()).toEqual(['user: Hello', 'assistant: echo: Hello']);
  },
);

test('a relay that answers a pairing in the computer’s place is found out', async ({ world }) => {
  const { middle } = await behindMiddle(world);
  const invited = readPairingLink((await world.call('device.pair', {})).link);
  const own = await identityOf(toBase64(randomBytes()));
  middle.meddle = ({ data, isBinary, to }) => [
    isBinary && to === 'device'
      ? Buffer.concat([data.subarray(0, 11), own.noise.publicKey, data.subarray(43)])
      : data,
  ];
  const dial = dialChannel(
    { ...invited, secret: toBase64(randomBytes()) },
    await identityOf(invited.secret),
  );
  await expect(dial({ closed() {}, signal: new AbortController().signal })).rejects.toThrow(
    'not your computer',
  );
  expect((await world.call('device.list', {})).devices).toEqual([]);
});

test('a reconnect costs what changed, and brings a last change that was lost', async ({
  world,
}) => {
  for (let count = 0; count < 50; count++) transcript(world, 'codex').turn('Old', 'Done.');
  const { middle } = await behindMiddle(world);
  const phone = await paired(world);
  const desk = await world.session('codex');
  const [session, list] = [new TestSession(phone, desk.sessionId), new SessionList(phone.client)];
  async function reconnect() {
    const dropped = until(phone.client.status, ({ state }) => state === 'offline');
    middle.cut();
    await dropped;
    middle.meddle = ({ data }) => [data];
    middle.seen.length = 0;
    await Promise.all([until(list.upToDate, Boolean), until(session.view.upToDate, Boolean)]);
  }
  await Promise.all([until(list.upToDate, Boolean), session.until(Boolean)]);
  middle.meddle = ({ data, to }) => (to === 'device' ? [] : [data]);
  await desk.turn('Unheard');
  await reconnect();
  expect(session.view.window.get()?.rows).toEqual(desk.view.window.get()?.rows);
  expect(list.get()?.map(({ title }) => title)).toEqual(['Unheard', ...Array(50).fill('Old')]);

  await reconnect();
  const sealed = middle.seen.filter(
    ({ isBinary, data, to, from }) => isBinary && [to, from].includes('device') && data[0] > 2,
  );
  expect(Buffer.concat(sealed.map(({ data }) => data)).length).toBeLessThan(2000);
});

test('a request that a computer leaves unanswered gets -32011, and -32010 once it stays away', async ({
  world,
}) => {
  const relay = await relayFor(world);
  const { computer } = await paired(world);
  const device = rawPeer(relay.url, await identityOf(computer.secret), {
    role: 'device',
    computer: computer.computer,
  });
  const socket = await device.opened;
  world.daemon.kill('SIGSTOP');
  socket.send(concat(writeHeader('request', socket.welcome.peer, 7), NO_BYTES));
  socket.send({ type: 'ping' });
  await expect.poll(() => device.messages.at(-1)).toEqual({ type: 'pong' });
  await world.stop('SIGKILL');
  await expect
    .poll(() => device.messages.filter(({ type }) => type === 'absent'))
    .toMatchObject([
      { code: -32011, requests: [7] },
      { code: -32010, requests: [] },
    ]);
  socket.close();
});

test('an id without its key, a stranger and another device’s number are refused', async ({
  world,
}) => {
  const relay = await relayFor(world);
  const phone = await paired(world);
  const stranger = await identityOf(toBase64(randomBytes()));
  const asDevice = { role: 'device', computer: phone.computer.computer };
  const impostor = rawPeer(
    relay.url,
    { ...stranger, id: phone.computer.computer },
    { role: 'computer', instance: '' },
  );
  expect(await impostor.closed).toMatchObject({
    message: 'The signature does not prove that key.',
  });
  expect(await rawPeer(relay.url, stranger, asDevice).closed).toMatchObject({
    reason: { code: 'stranger' },
  });
  const device = rawPeer(relay.url, await identityOf(phone.computer.secret), asDevice);
  (await device.opened).send(writeHeader('close', 1));
  expect(await device.closed).toMatchObject({ reason: { code: 'malformed' } });
  expect(await phone.client.call('device.self', {})).toMatchObject({ name: 'Phone' });
});

test('made-up frames get a clear refusal, and relay and daemon go on', async ({ world }) => {
  const relay = await relayFor(world);
  const phone = await paired(world);
  const seeded = { seed: Number(SEED), numRuns: 100 };
  const junk = fc.uint8Array({ maxLength: 200, size: 'max' });
  const nearlyRight = fc
    .record({ type: fc.constantFrom('hello', 'ask', 'ping'), id: fc.jsonValue() })
    .map((value) => JSON.stringify(value));
  for (const frame of await fc.sample(
    fc.oneof(junk, fc.string(), fc.json(), nearlyRight),
    seeded,
  )) {
    const socket = new WebSocket(`${relay.url.replace('http', 'ws')}/relay`);
    await once(socket, 'message');
    socket.send(frame);
    expect(JSON.parse((await once(socket, 'message'))[0])).toMatchObject({
      type: 'refused',
      reason: { code: 'malformed' },
    });
  }

  const device = rawPeer(relay.url, await identityOf(phone.computer.secret), {
    role: 'device',
    computer: phone.computer.computer,
  });
  const socket = await device.opened;
  for (const [index, [kind, body]] of (
    await fc.sample(fc.tuple(fc.constantFrom('hello', 'pair', 'request'), junk), seeded)
  ).entries()) {
    socket.send(concat(writeHeader(kind, socket.welcome.peer), body));
    await expect
      .poll(() => device.envelopes[index] && readHeader(device.envelopes[index])?.kind, {
        interval: 1,
      })
      .toBe('close');
  }
  socket.send(new Uint8Array(70_000));
  await device.closed;
  expect(await phone.client.call('device.self', {})).toMatchObject({ name: 'Phone' });
});

test('plain HTTP is refused beyond loopback, and the app is served only by choice', async ({
  world,
}) => {
  const relay = await new TestRelay(world, { args: [] }).start();
  const statusOf = async (path: string, headers: object) =>
    (await once(get(relay.url + path, { headers }), 'response'))[0].resume().statusCode;
  expect(await statusOf('/', { host: 'relay.test' })).toBe(403);
  expect(await statusOf('/', { host: 'relay.test', 'x-forwarded-proto': 'https' })).toBe(200);
  expect(await statusOf('/healthz', { host: 'relay.test' })).toBe(200);
  expect(await (await fetch(relay.url)).text()).toContain('does not serve the app');
});
