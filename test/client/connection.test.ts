import { expect, onTestFinished, vi } from 'vitest';
import { Connection } from '../../src/client/connection.ts';
import { SessionList } from '../../src/client/session-list.ts';
import { until } from '../../src/client/store.ts';
import { limits } from '../../src/protocol/limits.ts';
import { test } from '../world.ts';
import { faultyLink } from './faulty-link.ts';

/** Links that take frames and never answer. */
function silentLinks() {
  vi.useFakeTimers();
  const links: string[][] = [];
  const connection = new Connection(async () => {
    const sent: string[] = [];
    links.push(sent);
    return { send: (frame) => sent.push(frame), close: () => undefined };
  });
  onTestFinished(() => {
    connection.close();
    vi.useRealTimers();
  });
  return { connection, links };
}

test('a call whose reply is lost goes out again under its id, and is done once', async ({
  world,
}) => {
  await world.start();
  const { connection, wire } = faultyLink(world);
  wire.losing = true;
  // Each time that it is done, this makes a new ticket.
  const result = connection.call('daemon.link', {});
  await expect.poll(() => wire.lost).toHaveLength(1);
  wire.losing = false;
  wire.cut();
  expect(await result).toEqual(wire.lost[0].result);
  expect(wire.sent).toEqual([wire.sent[0], wire.sent[0]]);
});

test('a link that goes silent is replaced, and its calls go out again in order', async () => {
  const { connection, links } = silentLinks();
  const calls = Promise.allSettled(
    ['a', 'b'].map((sessionId) => connection.call('session.stop', { sessionId })),
  );
  await vi.advanceTimersByTimeAsync(21_000);
  expect(links).toHaveLength(2);
  expect(links[1]).toEqual(links[0]);
  connection.close();
  expect(await calls).toMatchObject([
    { reason: { code: 'offline' } },
    { reason: { code: 'offline' } },
  ]);
});

test('a request too large for a frame fails, instead of breaking every link', async () => {
  const { connection, links } = silentLinks();
  const sessionId = '€'.repeat(limits.frameBytes / 3);
  const failure = connection.call('session.stop', { sessionId }).catch(({ code }) => code);
  await vi.advanceTimersByTimeAsync(0);
  expect(links[0].length).toBe(0);
  expect(await failure).toBe('too-large');
});

test('the session list is kept up across a restart', async ({ world }) => {
  const first = await world.session('codex');
  const list = new SessionList(world.client);
  await until(list, (sessions) => sessions?.length === 1);
  await world.restart('SIGKILL');
  const second = await world.session('claude');
  await expect
    .poll(() => list.get().map(({ sessionId }) => sessionId))
    .toEqual([second.sessionId, first.sessionId]);
});
