import { copyFileSync, cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect } from 'vitest';
import { generateVAPIDKeys } from 'web-push';
import { readPairingLink } from '../../src/channel/links.ts';
import { Secrets } from '../../src/daemon/secrets/secrets.ts';
import { listBackups } from '../../src/daemon/store/backups.ts';
import { openDatabase } from '../../src/daemon/store/open.ts';
import { appdataSchema } from '../../src/daemon/store/schemas.ts';
import { removeDatabase } from '../../src/platform/sqlite-files.ts';
import { credentialFor } from '../accounts/services.ts';
import type { World } from '../bare-world.ts';
import { continueAsPrinted } from '../history/resume.ts';
import { paired, TestRelay } from '../remote/remote-world.ts';
import { test, type Released } from '../upgrade/released.ts';
import { filesHolding } from './reach.ts';

async function addAccount(released: Released) {
  const wanted = { engine: 'claude', kind: 'key', name: 'Work', key: 'dummy-account' };
  return (await released.call('account.add', wanted)).accountId;
}

async function keySent(world: World, accountId?: string) {
  await (await world.session('claude', { accountId })).turn('Hello');
  return credentialFor(world, 'Hello');
}

test('every secret of the released Reins still works, and no file shows it', async ({
  world,
  released,
}) => {
  const home = world.env.REINS_HOME;
  const relay = await new TestRelay(world).start();
  await released.start();
  const accountId = await addAccount(released);
  await released.call('engine.useKey', { engine: 'claude', key: 'dummy-first-screen' });
  await released.call('tools.set', { cwd: world.project, geminiKey: 'dummy-gemini' });
  const [invite] = await relay.cli('invite', '--url', relay.url);
  await released.call('remote.on', { link: invite.link });
  await released.json('join', (await released.call('device.pair')).link, '--name', 'pc');
  const vapid = generateVAPIDKeys();
  const keys = { p256dh: vapid.publicKey, auth: 'dummy-push-authenticat' };
  const target = { endpoint: `${relay.url}/push`, keys, vapid };
  await released.json('--on', 'pc', 'call', 'device.push', JSON.stringify({ target }));
  const { link } = await released.call('device.pair');
  const secrets = [
    'dummy-',
    vapid.privateKey,
    readPairingLink(link).secret,
    relaySecret(home),
    readFileSync(join(home, 'computers/seed'), 'utf8'),
    JSON.parse(readFileSync(join(home, 'computers/7063.json'), 'utf8')).secret,
  ];
  // A crash leaves the secrets in the database's log too.
  await world.stop('SIGKILL');

  await world.start();
  expect(secrets.flatMap((secret) => filesHolding(world, secret))).toEqual([]);
  await paired(world, 'Phone', link);
  expect((await world.cli('--on', 'pc', 'status')).code).toBe(0);
  const store = new Secrets(home);
  const push = store.names().find((name) => name.startsWith('push'));
  expect(JSON.parse(await store.read(push))).toEqual(target);
  expect(await store.read('gemini-key')).toBe('dummy-gemini');
  expect(await keySent(world)).toBe('dummy-first-screen');

  // The backup from before the upgrade holds no key, and restoring it loses none.
  await world.stop();
  const backup = listBackups(home, appdataSchema).find(({ occasion }) => occasion === 'upgrade');
  removeDatabase(join(home, 'appdata.db'));
  copyFileSync(backup.path, join(home, 'appdata.db'));
  await world.start();
  expect(await keySent(world, accountId)).toBe('dummy-account');
  expect((await world.cli('--on', 'pc', 'status')).code).toBe(0);
});

function relaySecret(home: string) {
  using db = new DatabaseSync(join(home, 'appdata.db'), { readOnly: true });
  return db.prepare("SELECT value ->> 'secret' AS it FROM settings WHERE name = 'remote'").get().it;
}

test.for(['before', 'after'])(
  'a move that is cut short %s its commit is finished by the next start',
  async (when, { world, released }) => {
    const home = world.env.REINS_HOME;
    await released.start();
    const accountId = await addAccount(released);
    await released.stop();

    const uncommitted = join(world.home, 'uncommitted.db');
    cpSync(join(home, 'appdata.db'), uncommitted);
    (await openDatabase(home, appdataSchema)).close();
    if (when === 'before') cpSync(uncommitted, join(home, 'appdata.db'));
    rmSync(uncommitted);

    expect(await keySent(world, accountId)).toBe('dummy-account');
    expect(filesHolding(world, 'dummy-account')).toEqual([]);
  },
);

test('plain Codex resumes a thread that the released Reins left with its own profile', async ({
  world,
  released,
}) => {
  await released.start();
  const [{ sessionId }] = await released.json('new', '--engine', 'codex');
  await released.json('send', sessionId, 'Hello', '--wait');
  await released.stop();

  expect(await continueAsPrinted(world, sessionId, 'Again')).toBe('echo: Again');
  expect(world.model.requests.at(-1).prompts).toEqual(['Hello', 'Again']);
});
