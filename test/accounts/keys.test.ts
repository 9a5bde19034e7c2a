import { existsSync, globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../world.ts';
import { credentialFor, standInForOpenAi } from './services.ts';

test("Claude sends an added account's key, and none from the person's own settings", async ({
  world,
}) => {
  const settings = {
    apiKeyHelper: 'echo own-helper',
    env: { ANTHROPIC_API_KEY: 'own-key', ANTHROPIC_AUTH_TOKEN: 'own-token' },
  };
  world.write('settings.json', JSON.stringify(settings), { root: world.env.CLAUDE_CONFIG_DIR });
  world.env.ANTHROPIC_CUSTOM_HEADERS = 'x-gateway: own-gateway';
  await world.start();
  const sentUnder = async (wanted) => {
    const account = { engine: 'claude', name: wanted.kind, key: 'sk-added', ...wanted };
    const { accountId } = await world.call('account.add', account);
    await (await world.session('claude', { accountId })).turn('Hello');
    const { headers } = world.model.requests.at(-1);
    return JSON.stringify(headers)
      .match(/own-\w+|sk-added/g)
      .toSorted();
  };
  // A key goes to the person's own gateway, if there is one, and so needs that gateway's headers.
  expect(await sentUnder({ kind: 'key' })).toEqual(['own-gateway', 'sk-added']);
  expect(await sentUnder({ kind: 'provider', baseUrl: world.model.url, model: 'm' })).toEqual([
    'sk-added',
  ]);
});

test("Codex leaves no key in the folder that other accounts' agents can read", async ({
  world,
}) => {
  await standInForOpenAi(world);
  await world.start();
  const wanted = { engine: 'codex', kind: 'key', name: 'Work', key: 'sk-work' };
  const { accountId } = await world.call('account.add', wanted);
  await (await world.session('codex', { accountId })).turn('Hello');
  await world.stop();
  const holders = globSync('{.reins-data,.codex}/**', { cwd: world.home, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name))
    .filter((path) => readFileSync(path).includes('sk-work'));
  expect([credentialFor(world, 'Hello'), holders]).toEqual(['sk-work', []]);
});

test('a base URL with a password is refused, since clients and command lines show it', async ({
  world,
}) => {
  await world.start();
  const baseUrl = world.model.url.replace('//', '//me:secret@');
  await expect(
    world.call('account.add', {
      engine: 'codex',
      kind: 'provider',
      name: 'P',
      model: 'm',
      baseUrl,
    }),
  ).rejects.toThrow('as the key');
});

test('removing an account deletes no folder but the one made for it', async ({ world }) => {
  await world.start();
  const add = (name: string, folder?: string) =>
    world.call('account.add', { engine: 'claude', kind: 'sign-in', name, folder });
  const first = await add('First');
  const folder = join(world.home, '.reins-data/accounts', first.accountId);
  await world.call('account.remove', { accountId: (await add('Second', folder)).accountId });
  expect(existsSync(folder)).toBe(true);
  await world.call('account.remove', { accountId: first.accountId });
  expect(existsSync(folder)).toBe(false);
});
