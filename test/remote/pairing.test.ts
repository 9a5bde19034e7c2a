import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { describe, expect } from 'vitest';
import { randomBytes, toBase64 } from '../../src/channel/bytes.ts';
import { absences, leave, pair } from '../../src/client/remote.ts';
import { freePort } from '../programs.ts';
import { TestSession } from '../session.ts';
import { ENGINES, test } from '../world.ts';
import {
  anotherWorld,
  twinOf,
  offlineBecause,
  online,
  paired,
  relayFor,
  TestRelay,
} from './remote-world.ts';

describe.for(ENGINES)('%s', (engine) => {
  test('a command line joins, runs a session through the relay, and is revoked', async ({
    world,
  }) => {
    const relay = await new TestRelay(world).start();
    const laptop = await anotherWorld(world);
    const [invited] = await relay.cli('invite', '--url', relay.url);
    expect((await world.cli('pair')).stderr).toContain('Remote access is off');
    expect((await world.cli('remote', 'on', ` ${invited.link}\r\n`, '--json')).json).toMatchObject([
      { state: 'online' },
    ]);
    const [{ link }] = (await world.cli('pair', '--json')).json;
    const [{ deviceId }] = (await laptop.cli('join', link, '--name', 'work', '--json')).json;

    const id = (
      await laptop.cli('--on', 'work', 'new', '--engine', engine, '--cwd', world.project)
    ).stdout.trim();
    expect((await laptop.cli('--on', 'work', 'send', id, 'Hello', '--wait')).stdout).toBe(
      'echo: Hello\n',
    );
    const [far, near] = await Promise.all([
      laptop.cli('--on', 'work', 'rows', id, '--json'),
      world.cli('rows', id, '--json'),
    ]);
    expect(far.json).toEqual(near.json);
    for (const command of [['pair'], ['remote', 'off'], ['devices'], ['quit']]) {
      expect((await laptop.cli('--on', 'work', ...command, '--json')).json).toMatchObject([
        { error: { code: 'forbidden' } },
      ]);
    }

    expect((await world.cli('devices', '--json')).json).toMatchObject([
      { deviceId, name: 'work', lastSeen: expect.any(Number) },
    ]);
    await world.cli('revoke', 'work');
    expect((await laptop.cli('--on', 'work', 'ls')).stderr).toContain(absences.stranger);
  });
});

test('a link works once, in time, and whole', async ({ world }) => {
  await relayFor(world);
  const invite = () => world.call('device.pair', {});
  const [used, late, raced] = [await invite(), await invite(), await invite()];
  const seed = toBase64(randomBytes());
  const first = await pair(used.link, 'First', seed);
  expect(await pair(used.link, 'First, whose reply was lost', seed)).toEqual(first);
  await expect(pair(used.link, 'Second')).rejects.toThrow('has been used');
  await expect(pair(used.link.slice(0, 60), 'Cut')).rejects.toThrow('not a whole pairing link');

  using appdata = new DatabaseSync(join(world.env.REINS_HOME, 'appdata.db'), { timeout: 5000 });
  appdata.prepare('UPDATE devices SET expires = 1 WHERE deviceId = ?').run(late.deviceId);
  await expect(pair(late.link, 'Late')).rejects.toThrow('has expired');

  const race = await Promise.allSettled([pair(raced.link, 'Racer'), pair(raced.link, 'Racer')]);
  expect(race.map(({ status }) => status).toSorted()).toEqual(['fulfilled', 'rejected']);
  expect((await world.call('device.list', {})).devices.map(({ name }) => name)).toEqual([
    'First',
    'Racer',
  ]);
  await leave(first);
  expect((await world.call('device.list', {})).devices).toHaveLength(1);
  await expect(world.call('remote.on', { own: { url: 'https://typo.test' } })).rejects.toThrow(
    'unpairs every device',
  );
});

test('a device that is revoked while connected is cut off at once', async ({ world }) => {
  await relayFor(world);
  const [phone, tablet] = [await paired(world), await paired(world, 'Tablet')];
  await world.call('device.revoke', { deviceId: phone.deviceId });
  await offlineBecause(phone.client, absences.stranger);
  expect(await tablet.client.call('device.self', {})).toMatchObject({ name: 'Tablet' });
});

test('a phone carries on unaided when the computer and the relay restart, and keeps its message', async ({
  world,
}) => {
  const relay = await relayFor(world);
  const phone = await paired(world);
  const session = new TestSession(phone, (await world.session('codex')).sessionId);
  await world.stop('SIGKILL');
  await offlineBecause(phone.client, absences.reconnecting);
  const receipt = session.send('Hello');
  await offlineBecause(phone.client, absences.offline);

  expect(await relay.stop()).toBe(0);
  await world.start();
  await expect.poll(async () => (await world.call('remote.status', {})).state).toBe('offline');
  await relay.start();
  await receipt;
  await session.row(({ text }) => text === 'echo: Hello');
  expect(await session.story()).toEqual(['user: Hello', 'assistant: echo: Hello']);
});

test('an account takes a second computer, and recovers from a lost one', async ({ world }) => {
  const relay = await new TestRelay(world).start();
  const { recoveryLink } = await relay.admit(world);
  const phone = await paired(world);
  const [second, third] = [await anotherWorld(world), await anotherWorld(world)];
  await Promise.all([second.start(), third.start()]);
  const { link } = await world.call('remote.invite', {});
  await second.call('remote.on', { link });
  await expect(third.call('remote.on', { link })).rejects.toThrow('has been used');
  expect(await third.call('remote.status', {})).toEqual({ state: 'off' });

  await third.call('remote.on', { link: recoveryLink });
  await third.cli('remote', 'forget', phone.computer.computer);
  await offlineBecause(phone.client, absences.stranger);
  await expect
    .poll(async () => (await world.call('remote.status', {})).reason)
    .toContain('does not know this computer');
  expect(await relay.cli('accounts')).toMatchObject([{ computers: 2 }]);
});

test('of two daemons with one key the later stays, and the other does not fight back', async ({
  world,
}) => {
  const relay = await relayFor(world);
  const twin = await twinOf(world);
  await world.start();
  await world.call('remote.account', {});
  await twin.start();

  await expect
    .poll(async () => (await world.call('remote.status', {})).reason)
    .toContain('Another Reins');
  await paired(twin);
  expect(relay.log.match(/"connected","role":"computer"/g)).toHaveLength(3);
});

test('the daemon runs a relay of its own, which serves the app and comes back with it', async ({
  world,
}) => {
  const port = freePort();
  const url = `http://127.0.0.1:${port}`;
  expect((await world.cli('remote', 'on', '--own', 'http://example.test')).stderr).toContain(
    'plain HTTP is for loopback only',
  );
  await world.cli('remote', 'on', '--own', url, '--port', String(port));
  const phone = await paired(world);
  expect(await (await fetch(url)).text()).toContain('<title>Reins</title>');

  await world.cli('remote', 'off');
  await expect(fetch(url)).rejects.toThrow();
  await world.cli('remote', 'on');
  await world.cli('quit');
  await world.start();
  await online(phone.client);
  expect(await phone.client.call('session.list', {})).toMatchObject({ sessions: [] });
});

test('a link with another secret pairs nothing', async ({ world }) => {
  await relayFor(world);
  const { link } = await world.call('device.pair', {});
  await expect(
    pair(link.replace(/pair=[\w-]+/, `pair=${toBase64(randomBytes())}`), 'Guesser'),
  ).rejects.toThrow('has been used');
  expect((await world.call('device.list', {})).devices).toEqual([]);
});
