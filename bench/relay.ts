/** Loads a relay on loopback, beside bare `ws`. Usage: `relay.ts [CONNECTIONS]`. Linux only. */
import { spawn } from 'node:child_process';
import { generateKeyPairSync, sign } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { WebSocket } from 'ws';
import { writeHeader } from '../src/channel/envelope.ts';
import { readInviteLink } from '../src/channel/links.ts';
import { challengeText } from '../src/protocol/relay.ts';
import { invite } from '../src/relay/operator.ts';
import { openPostgres, openSqlite, type Sql } from '../src/relay/sql.ts';
import { SERVERS, startCluster } from '../test/remote/cluster.ts';
import { TestRelay } from '../test/remote/remote-world.ts';
import { inWorld, memoryOf, percentile, report, timed } from './figures.ts';

const PAIRS = Number(process.argv[2] ?? 10_000) / 2;
const ACTIVE = 100;
const RUN_MS = 5000;

/** A device, and a computer that echoes it. */
interface Pair {
  device: WebSocket;
  computer: WebSocket;
  envelope: Buffer;
}

const envelopeFor = (peer: number): Buffer => Buffer.concat([writeHeader('data', peer)], 256);
const nextMessage = async (socket: WebSocket): Promise<{ nonce: string; peer: number }> =>
  JSON.parse(String((await once(socket, 'message'))[0]));

function newPeer(): { id: string; enter(url: string, as: object): Promise<[WebSocket, number]> } {
  const { publicKey, privateKey } = generateKeyPairSync('ed25519');
  const id = publicKey.export({ format: 'jwk' }).x ?? '';
  return {
    id,
    async enter(url, as) {
      const socket = new WebSocket(`${url.replace('http', 'ws')}/relay`);
      const signature = sign(
        null,
        Buffer.from(challengeText((await nextMessage(socket)).nonce)),
        privateKey,
      ).toString('base64url');
      socket.send(JSON.stringify({ type: 'hello', id, signature, as }));
      const { peer } = await nextMessage(socket);
      const pings = setInterval(() => socket.send('{"type":"ping"}'), 10_000);
      return [socket.on('close', () => clearInterval(pings)), peer];
    },
  };
}

async function relayedPair(sql: Sql, home: string, away: string): Promise<Pair> {
  const [owner, phone] = [newPeer(), newPeer()];
  const { link } = await sql.transaction((query) => invite(query, { url: home }));
  const [computer] = await owner.enter(home, {
    role: 'computer',
    instance: '',
    invite: readInviteLink(link).invite,
  });
  computer.send(JSON.stringify({ type: 'ask', n: 1, ask: { for: 'devices', names: [phone.id] } }));
  await nextMessage(computer);
  const [device, peer] = await phone.enter(away, { role: 'device', computer: owner.id });
  return { device, computer, envelope: envelopeFor(peer) };
}

async function barePair(port: number, index: number): Promise<Pair> {
  const [device, computer] = [`d${index}/c${index}`, `c${index}/d${index}`].map(
    (path) => new WebSocket(`ws://127.0.0.1:${port}/${path}`),
  ) as [WebSocket, WebSocket];
  await Promise.all([once(device, 'open'), once(computer, 'open')]);
  return { device, computer, envelope: envelopeFor(0) };
}

/** Each active device sends again when its echo is back. Gives every round trip's time. */
async function roundTrips(pairs: Pair[], pauseMs: number): Promise<number[]> {
  const times: number[] = [];
  const end = performance.now() + RUN_MS;
  await Promise.all(
    pairs.slice(0, ACTIVE).map(async ({ device, envelope }) => {
      let echoed = (): void => undefined;
      const listen = (_: unknown, isBinary: boolean): void => (isBinary ? echoed() : undefined);
      device.on('message', listen);
      while (performance.now() < end) {
        if (pauseMs) await sleep(Math.random() * 2 * pauseMs);
        times.push(
          await timed(
            () => new Promise<void>((resolve) => ((echoed = resolve), device.send(envelope))),
          ),
        );
      }
      device.off('message', listen);
    }),
  );
  return times;
}

function cpuSeconds(pids: number[]): number {
  const ticks = pids.flatMap(
    (pid) =>
      readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]?.split(' ').slice(11, 13) ?? [],
  );
  return ticks.reduce((sum, count) => sum + Number(count), 0) / 100;
}

async function load(
  title: string,
  pids: number[],
  connect: (index: number) => Promise<Pair>,
): Promise<void> {
  const pairs: Pair[] = [];
  const connectMs = await timed(async () => {
    while (pairs.length < PAIRS)
      pairs.push(
        ...(await Promise.all(Array.from({ length: 50 }, (_, i) => connect(pairs.length + i)))),
      );
  });
  for (const { computer } of pairs)
    computer.on(
      'message',
      (data: Buffer, isBinary) => isBinary && data.length > 11 && computer.send(data),
    );
  await sleep(1000);

  await report(`${title}, ${2 * PAIRS} connections`, 3, async () => {
    const before = cpuSeconds(pids);
    const flatOut = await roundTrips(pairs, 0);
    const rate = (2 * flatOut.length) / (cpuSeconds(pids) - before);
    const calm = await roundTrips(pairs, 50);
    // It floods, and reads none of its echoes.
    const rogue = pairs.pop() as Pair;
    rogue.device.pause();
    const flood = setInterval(() => {
      for (let count = 0; count < 200 && rogue.device.bufferedAmount < 1e6; count++)
        rogue.device.send(rogue.envelope);
    }, 5);
    const beside = await roundTrips(pairs, 50);
    clearInterval(flood);
    for (const socket of [rogue.device, rogue.computer]) socket.terminate();
    return {
      'connecting and enrolling all (s)': connectMs / 1000,
      'envelopes per CPU-second': rate,
      'round trip, p50 (ms)': percentile(calm, 0.5),
      'round trip, p99 (ms)': percentile(calm, 0.99),
      'beside a flooding, stalled peer, p99 (ms)': percentile(beside, 0.99),
      'peak memory of a node (MiB)': memoryOf(pids[0], 'VmHWM'),
    };
  });
  for (const { device, computer } of pairs)
    for (const socket of [device, computer]) socket.terminate();
}

await inWorld(async (world) => {
  const bare = spawn(process.execPath, [join(import.meta.dirname, 'bare-relay.ts')], {
    env: world.env,
  });
  const { port } = JSON.parse(String(await once(bare.stdout, 'data')));
  await load('bare ws', [bare.pid ?? 0], (index) => barePair(port, index));
  bare.kill();

  const relay = await new TestRelay(world).start();
  const sqlite = openSqlite(join(relay.env.REINS_HOME ?? '', 'relay'));
  await load('one node', [relay.process?.pid ?? 0], () =>
    relayedPair(sqlite, relay.url, relay.url),
  );
  await Promise.all([relay.stop(), sqlite.close()]);

  if (!SERVERS.every(Boolean))
    return console.log('For two nodes, install postgresql and nats-server.');
  const { nodes, env } = await startCluster(world, 2);
  const [home = '', away = ''] = nodes.map(({ url }) => url);
  const postgres = await openPostgres(env.DATABASE_URL);
  await load(
    'across two nodes',
    nodes.map((node) => node.process?.pid ?? 0),
    () => relayedPair(postgres, home, away),
  );
  await postgres.close();
});
