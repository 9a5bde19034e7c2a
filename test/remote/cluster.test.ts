import { expect } from 'vitest';
import { absences } from '../../src/client/remote.ts';
import { requirePrograms } from '../programs.ts';
import { TestSession } from '../session.ts';
import { test as base } from '../world.ts';
import { SERVERS, startCluster } from './cluster.ts';
import { Middle } from './middle.ts';
import { anotherWorld, connectTo, offlineBecause, online, paired, twinOf } from './remote-world.ts';
import { sendThrough } from './traffic.ts';

const test = base.extend<{ cluster: Awaited<ReturnType<typeof startCluster>> }>({
  cluster: async ({ world, skip }, use) => {
    requirePrograms(skip, SERVERS, 'postgresql nats-server');
    await use(await startCluster(world, 3));
  },
});

test(
  'under traffic, nodes die and NATS and PostgreSQL restart: nothing is lost or run twice',
  { timeout: 180_000 },
  async ({ world, cluster: { nodes, nats, postgres } }) => {
    // Each end has a balancer of its own, and the two never share a node.
    const [home, away] = [
      await Middle.before(world, () => nodes[0].url),
      await Middle.before(world, () => nodes[1].url),
    ];
    await nodes[2].admit(world, { url: home.url });
    const { computer, client } = await paired(world);
    client.close();
    const phone = connectTo(world, { ...computer, relay: away.url });
    const restart = (server) => server.stop('SIGKILL').then(() => server.start());

    const mishaps = [
      async () => {
        away.target = () => nodes[2].url;
        await restart(nodes[1]);
      },
      async () => {
        home.target = () => nodes[1].url;
        await restart(nodes[0]);
      },
      () => restart(nats),
      async () => {
        await phone.client.call('device.self', {});
        await postgres.stop();
        const { sessionId } = await world.session('codex');
        await new TestSession(phone, sessionId).turn('With no database');
        expect(phone.client.status.get()).toEqual({ state: 'online' });
        await postgres.start();
      },
      () => Promise.all([restart(postgres), restart(nodes[2])]),
    ];
    await sendThrough(world, phone, { bursts: mishaps.length, perBurst: 20 }, (burst) =>
      mishaps[burst](),
    );

    await world.call('device.revoke', { deviceId: phone.deviceId });
    await offlineBecause(phone.client, absences.stranger);
  },
);

test('of two computers that race for the last slot, on two nodes, one gets it', async ({
  world,
  cluster: { nodes },
}) => {
  await nodes[0].cli('plan', 'small', '--devices', '1');
  await nodes[0].admit(world, { plan: 'small' });
  const other = await anotherWorld(world);
  await other.start();
  await other.call('remote.on', {
    link: (await world.call('remote.invite', {})).link.replace(nodes[0].url, nodes[1].url),
  });

  for (let round = 0; round < 10; round++) {
    const race = await Promise.allSettled([world, other].map((one) => one.call('device.pair', {})));
    expect(race.flatMap(({ reason }) => reason?.code ?? [])).toEqual(['quota']);
    const winner = race.findIndex(({ status }) => status === 'fulfilled');
    await [world, other][winner].call('device.revoke', { deviceId: race[winner].value.deviceId });
  }
});

test('of one key on two nodes at once, exactly one connection stays', async ({
  world,
  cluster: { nodes },
}) => {
  let next = 0;
  const balancer = await Middle.before(world, () => nodes[next++ % 2].url);
  await nodes[0].admit(world, { url: balancer.url });
  const phone = await paired(world);
  phone.client.close();
  const twin = await twinOf(world);
  await Promise.all([world.start(), twin.start()]);

  const states = () => Promise.all([world, twin].map((one) => one.call('remote.status', {})));
  await expect
    .poll(async () => (await states()).map(({ state, reason }) => reason ?? state).toSorted())
    .toEqual(["Another Reins has connected with this computer's key.", 'online']);
  await online(connectTo(world, phone.computer).client);
});
