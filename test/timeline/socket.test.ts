import { expect } from 'vitest';
import { gate, say } from '../../scripted/model.ts';
import { readPart } from '../../src/client/bodies.ts';
import { PIECE_LENGTH } from '../../src/daemon/timeline/body-store.ts';
import { rawClient } from '../daemon/raw-client.ts';
import { test } from '../world.ts';
import { answers, storedSession } from './stored-session.ts';

const command = (output: string) =>
  ({ id: 'build', kind: 'command', status: 'done', command: 'make', output }) as const;

test('pages are bounded, and together hold every row once', async ({ world }) => {
  const rows = answers(1000, (index) => 'x'.repeat(index < 500 ? 5 : index * 3));
  rows[700] = { ...rows[700], text: 'y'.repeat(1_000_000) } as never;
  const session = await storedSession(world, rows);

  const ids = [];
  for (let before: number | undefined, more = true; more;) {
    const page = await session.call('timeline.page', { before });
    expect(page.rows.length).toBeLessThanOrEqual(100);
    expect(JSON.stringify(page).length).toBeLessThan(page.rows.length > 1 ? 50_000 : 65_000);
    ids.unshift(...page.rows.map(({ id }) => id));
    [before, more] = [page.from, page.hasOlder];
  }
  expect(ids).toEqual(rows.map(({ id }) => id));
});

test('a body comes in pieces that lose no NUL and split no emoji', async ({ world }) => {
  const output = `a\0b${'.'.repeat(PIECE_LENGTH - 4)}🐎\0${'🐎'.repeat(PIECE_LENGTH)}\0`;
  const { sessionId } = await storedSession(world, [command(output)]);
  const part = { sessionId, rowId: 'build', part: 'output' } as const;

  const pieces = await Array.fromAsync(readPart(world.client, part));
  expect(pieces.length).toBeGreaterThan(2);
  for (const piece of pieces) {
    expect(piece.length).toBeLessThanOrEqual(PIECE_LENGTH);
    expect(piece.isWellFormed()).toBe(true);
  }
  expect(pieces.join('') === output).toBe(true);
  expect(await Array.fromAsync(readPart(world.client, part, output.length - 3))).toEqual(['🐎\0']);
  expect(await Array.fromAsync(readPart(world.client, part, output.length + 9))).toEqual([]);
});

test('changes reach only those who hold a lease on that session', async ({ world }) => {
  const [busy, quiet] = [await world.session('codex'), await world.session('codex')];
  const [holder, other, former] = await Promise.all([1, 2, 3].map(() => rawClient(world)));
  await holder.call('timeline.watch', { sessionId: busy.sessionId, lease: 7 });
  await other.call('timeline.watch', { sessionId: quiet.sessionId, lease: 7 });
  await former.call('timeline.watch', { sessionId: busy.sessionId, lease: 7 });
  await former.call('timeline.release', { lease: 7 });
  for (const { events } of [holder, other, former]) events.length = 0;

  const [begun, grown] = [gate(), gate()];
  await busy.send(world.model.script('Talk', [say(['One, ', begun, 'two, ', grown, 'three.'])]));
  for (const [text, pause] of [
    ['One, ', begun],
    ['One, two, ', grown],
  ] as const) {
    await busy.row((row) => row.kind === 'assistant' && row.text === text);
    pause.open();
  }
  await busy.rest();
  // A reply comes behind every event that was sent before it.
  await Promise.all([holder, other, former].map(({ call }) => call('daemon.status')));
  expect(holder.events).toContainEqual(expect.objectContaining({ method: 'text' }));
  expect([...other.events, ...former.events]).toEqual([]);
  expect((await former.call('timeline.renew', { lease: 7 })).error.data.code).toBe('not-found');
});

test('catching up costs what changed, and one page at most', async ({ world }) => {
  const session = await storedSession(world, answers(1000));
  const { generation, epoch } = await session.call('timeline.page');
  const client = await rawClient(world);
  async function snapshot(since: object) {
    await client.call('timeline.watch', { sessionId: session.sessionId, lease: 1, since });
    return client.events.findLast(({ method }) => method === 'timeline.change').params.change;
  }

  expect(JSON.stringify(await snapshot({ generation, epoch })).length).toBeLessThan(200);
  expect(await snapshot({ generation, epoch: epoch - 1 })).toMatchObject({
    type: 'catch-up',
    rows: [{ id: 'answer-999' }],
  });
  for (const since of [
    { generation, epoch: 0 },
    { generation, epoch: epoch + 1 },
    { generation: generation + 1, epoch },
  ]) {
    expect(await snapshot(since)).toMatchObject({ type: 'reset', page: { from: 900, to: 1000 } });
  }
});

test('a client that stops reading is cut off, and the others go on', async ({ world }) => {
  const session = await storedSession(world, [command('x'.repeat(PIECE_LENGTH))]);
  const { socket } = await rawClient(world);
  const params = { sessionId: session.sessionId, rowId: 'build', part: 'output' };
  socket.pause();
  for (let id = 0; id < 300; id++) {
    socket.send(JSON.stringify({ id, method: 'timeline.body', params }));
  }
  // Only a write shows it that the other end is gone.
  const isOpen = () => (socket.ping(), socket.readyState === socket.OPEN);
  await expect.poll(isOpen).toBe(false);
  expect(await session.story()).toEqual(['command: make']);
});
