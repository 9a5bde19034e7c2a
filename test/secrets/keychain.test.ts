import { expect } from 'vitest';
import { credentialFor } from '../accounts/services.ts';
import type { World } from '../bare-world.ts';
import { test } from './keychain.ts';
import { filesHolding } from './reach.ts';

const KEY = 'dummy-account-key';

async function addAccount(world: World) {
  await world.start();
  const baseUrl = `${world.model.url}/v1`;
  const wanted = { engine: 'codex', name: 'Work', key: KEY, baseUrl, model: 'm' };
  return (await world.call('account.add', { ...wanted, kind: 'provider' })).accountId;
}

async function keySent(world: World, accountId: string) {
  await (await world.session('codex', { accountId })).turn('Hello');
  return credentialFor(world, 'Hello');
}

async function keysCheck(world: World) {
  const { checks } = await world.call('daemon.doctor', {});
  const { state, message } = checks.find(({ name }) => name === 'Keys');
  return `${state}: ${message}`;
}

test('a key needs the keychain, outlasts a reboot, and goes with its account', async ({
  world,
  keychain,
}) => {
  await keychain.start();
  const accountId = await addAccount(world);
  expect(await keysCheck(world)).toMatch(/^good: .*in the system's keychain/);
  const [fileKey] = await keychain.values();
  expect([KEY, fileKey].flatMap((text) => filesHolding(world, text))).toEqual([]);

  await keychain.start();
  await world.restart('SIGKILL');
  expect(await keySent(world, accountId)).toBe(KEY);

  await world.call('account.remove', { accountId });
  await expect.poll(() => keychain.values()).toEqual([]);
});

test('a locked or missing keychain is named, and a message goes once it is back', async ({
  world,
  keychain,
}) => {
  await keychain.start();
  const accountId = await addAccount(world);
  await keysCheck(world);

  await keychain.stop();
  await world.restart();
  expect(await keysCheck(world)).toMatch(/^bad: .*keychain is locked or cannot be reached/);

  await keychain.start({ locked: true });
  const session = await world.session('codex', { accountId });
  const { session: failed } = await session.turn('Hello');
  expect(failed.problem.message).toMatch(/keychain is locked.*Unlock it/);

  await keychain.start();
  await session.call('session.retry');
  await expect.poll(() => session.story()).toContain('assistant: echo: Hello');
  expect(credentialFor(world, 'Hello')).toBe(KEY);
});

test('a key that is added while no keychain answers works, and moves there later', async ({
  world,
  keychain,
}) => {
  const accountId = await addAccount(world);
  expect(await keysCheck(world)).toMatch(/^good: Kept in \S+ for now/);
  expect(await keySent(world, accountId)).toBe(KEY);

  await keychain.start();
  await world.restart();
  await expect.poll(() => keychain.values()).toHaveLength(1);
});

test('a keychain that hangs holds up neither the start, nor other work, nor the end', async ({
  world,
  keychain,
}) => {
  await keychain.start();
  const accountId = await addAccount(world);
  await keysCheck(world);
  keychain.service.kill('SIGSTOP');
  await world.restart();

  const testing = world.call('account.test', { accountId }).catch(() => 'given up');
  await (await world.session('codex')).turn('Meanwhile');
  expect(await Promise.race([testing, Promise.resolve('waiting')])).toBe('waiting');
  await world.stop();
});

test('with REINS_KEYCHAIN=off, keys leave the keychain and work without it', async ({
  world,
  keychain,
}) => {
  await keychain.start();
  const accountId = await addAccount(world);
  await keysCheck(world);
  world.env.REINS_KEYCHAIN = 'off';
  await world.restart();
  expect(await keysCheck(world)).toMatch(/^good: .*without a keychain/);

  await keychain.stop();
  await world.restart();
  expect(await keySent(world, accountId)).toBe(KEY);
});
