import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { readPairingLink } from '../../src/channel/links.ts';
import { readAddress, secretFor, signInFolder } from '../../src/daemon/home.ts';
import { credentialFor, standInForOpenAi } from '../accounts/services.ts';
import { dial } from '../daemon/raw-client.ts';
import { paired, relayFor } from '../remote/remote-world.ts';
import { ENGINES, test } from '../world.ts';
import { filesHolding, useOpenAi } from './reach.ts';

test.for(ENGINES)(
  "%s pays with the first screen's key after a restart, and no file shows it",
  async (engine, { world }) => {
    await standInForOpenAi(world);
    useOpenAi(world);
    await world.start();
    await world.call('engine.useKey', { engine, key: 'dummy-first-screen' });
    await world.restart();
    await (await world.session(engine)).turn('Hello');
    expect(credentialFor(world, 'Hello')).toBe('dummy-first-screen');
    expect(filesHolding(world, 'dummy-first-screen')).toEqual([]);
  },
);

test("a ChatGPT sign-in takes the place of the first screen's key", async ({ world }) => {
  await standInForOpenAi(world);
  useOpenAi(world);
  await world.start();
  await world.call('engine.useKey', { engine: 'codex', key: 'dummy-first-screen' });
  await world.call('account.signIn', { accountId: 'codex', withCode: true });
  const status = () => world.call('engine.status', { engine: 'codex' });
  await expect.poll(status).toMatchObject({ payer: expect.stringContaining('ChatGPT') });
  await world.restart();
  expect(await status()).toMatchObject({ payer: expect.stringContaining('ChatGPT') });
});

test("no file shows a link's secret, and it is deleted once the link is used", async ({
  world,
}) => {
  await relayFor(world);
  const { link } = await world.call('device.pair', {});
  expect(filesHolding(world, readPairingLink(link).secret)).toEqual([]);
  await paired(world, 'Phone', link);
  expect(readdirSync(join(world.env.REINS_HOME, 'secrets'))).toEqual([
    expect.stringMatching(/^relay/),
  ]);
});

test('where the address holds no secret, a command signs in with a file that works once', async ({
  world,
}) => {
  const home = world.env.REINS_HOME;
  await world.start();
  // This is how the daemon writes it on macOS and Windows.
  const address = { ...readAddress(home), secret: undefined };
  writeFileSync(join(home, 'daemon.json'), JSON.stringify(address));
  expect((await world.cli('status', '--json')).json).toMatchObject([{ pid: address.pid }]);

  const secret = secretFor(home, address);
  const [name] = readdirSync(signInFolder(home));
  expect(await dial(world, { secret: name })).toBe(401);
  expect(await dial(world, { secret })).not.toBe(401);
  expect(await dial(world, { secret })).toBe(401);
});
