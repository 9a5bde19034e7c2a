import { setTimeout as delay } from 'node:timers/promises';
import { expect } from 'vitest';
import { until } from '../../src/client/store.ts';
import { pick, SEED, seeded } from '../crash/random.ts';
import { test } from '../world.ts';
import { Middle } from './middle.ts';
import { online, paired, TestRelay } from './remote-world.ts';
import { sendThrough } from './traffic.ts';

test(
  '500 messages run once each through delays, stalls, cuts and kills',
  { timeout: 240_000 },
  async ({ world }) => {
    const relay = await new TestRelay(world).start();
    const middle = await Middle.before(world, () => relay.url);
    await relay.admit(world, { url: middle.url });
    const phone = await paired(world);
    const [network, fate] = [seeded(SEED), seeded(`${SEED} kills`)];
    middle.meddle = async ({ data }) => {
      const luck = network();
      if (luck < 0.002) middle.cut(() => network() < 0.5);
      else if (luck < 0.3) await delay(luck < 0.005 ? 500 : 10 * luck);
      return [data];
    };
    const mishaps = [
      () => relay.stop('SIGKILL').then(() => relay.start()),
      () => world.restart('SIGKILL'),
      async () => middle.cut(),
    ];
    await sendThrough(world, phone, { bursts: 25, perBurst: 20 }, () => pick(mishaps, fate)());
  },
);

test('a link that goes silent shows as offline at both ends, and recovers', async ({ world }) => {
  const relay = await new TestRelay(world).start();
  const middle = await Middle.before(world, () => relay.url);
  await relay.admit(world, { url: middle.url });
  const phone = await paired(world);

  middle.meddle = () => [];
  phone.client.wake();
  await until(phone.client.status, ({ state }) => state === 'offline');
  await expect.poll(async () => (await world.call('remote.status', {})).state).toBe('offline');
  middle.meddle = ({ data }) => [data];
  middle.cut();
  await online(phone.client);
  expect(await world.call('remote.status', {})).toMatchObject({ state: 'online' });
});
