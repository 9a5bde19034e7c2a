import { expect } from 'vitest';
import { absences } from '../../src/client/remote.ts';
import { freePort } from '../programs.ts';
import { test } from '../world.ts';
import { connectTo, offlineBecause, online, paired, TestRelay } from './remote-world.ts';

test('a plan limits devices, guests and open sessions of both engines, and never local use', async ({
  world,
}) => {
  const relay = await new TestRelay(world).start();
  await relay.cli('plan', 'small', '--devices', '1', '--guests', '0', '--sessions', '1');
  const { account } = await relay.admit(world, { plan: 'small' });
  const { client } = await paired(world);
  const [codex, claude] = [await world.session('codex'), await world.session('claude')];
  const quota = { code: 'quota', message: expect.stringContaining('is reached') };
  await expect(world.call('device.pair', {})).rejects.toMatchObject(quota);
  await expect(codex.call('session.share', { role: 'viewer' })).rejects.toMatchObject(quota);

  await client.call('timeline.watch', { sessionId: codex.sessionId, lease: 1 });
  await expect(
    client.call('timeline.watch', { sessionId: claude.sessionId, lease: 2 }),
  ).rejects.toMatchObject(quota);
  const full = {
    plan: 'small',
    devices: { used: 1, most: 1 },
    guests: { used: 0, most: 0 },
    sessions: { used: 1, most: 1 },
  };
  expect((await world.call('remote.account', {})).usage).toEqual(full);
  expect(await relay.cli('accounts')).toMatchObject([full]);
  await client.call('timeline.release', { lease: 1 });
  await client.call('timeline.watch', { sessionId: claude.sessionId, lease: 2 });

  await relay.cli('assign', account);
  await client.call('timeline.watch', { sessionId: codex.sessionId, lease: 3 });
  await relay.cli('remove', account);
  await offlineBecause(client, absences.stranger);
});

test('a preview leads to the next plan, and what was paired meanwhile stays', async ({ world }) => {
  const relay = await new TestRelay(world).start();
  await relay.cli('plan', 'free', '--devices', '0');
  expect(await relay.cli('plan', 'trial', '--days', '14', '--then', 'gone')).toMatchObject([
    { error: { code: 'not-found' } },
  ]);
  await relay.cli('plan', 'trial', '--days', '14', '--then', 'free');
  await relay.admit(world, { plan: 'trial' });
  const { computer } = await paired(world);

  await relay.cli('plan', 'trial', '--days', '0.000000001');
  expect((await world.call('remote.account', {})).usage).toMatchObject({
    plan: 'free',
    devices: { used: 1, most: 0 },
  });
  await expect(world.call('device.pair', {})).rejects.toMatchObject({ code: 'quota' });
  await online(connectTo(world, computer).client);
});

test('a peer that dials another region is sent to its own, which the metrics show', async ({
  world,
}) => {
  const [home, far] = [0, 1].map(() => {
    const [url, metrics] = [`http://127.0.0.1:${freePort()}`, String(freePort())];
    const relay = Object.assign(
      new TestRelay(world, { args: ['--region', url, '--metrics-port', metrics] }),
      { url },
    );
    return {
      relay,
      metrics: async () => (await fetch(`http://127.0.0.1:${metrics}/metrics`)).text(),
    };
  });
  await home.relay.start();
  await far.relay.start();
  await home.relay.admit(world);
  const { computer } = await paired(world);

  await online(connectTo(world, { ...computer, relay: far.relay.url }).client);
  expect(await far.metrics()).toContain('reins_relay_refusals_total{code="region"} 1\n');
  expect(await home.metrics()).toContain('reins_relay_connections{role="computer"} 1\n');
});
