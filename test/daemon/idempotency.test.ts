import { expect } from 'vitest';
import { gate, say } from '../../scripted/model.ts';
import { test } from '../world.ts';
import { rawClient } from './raw-client.ts';

test('a repeated request id gets the first result, on any connection', async ({ world }) => {
  const { sessionId } = await world.session('codex');
  const [one, two] = [await rawClient(world), await rawClient(world)];
  const set = (level: string) => ({ sessionId, level });
  const first = await one.call('session.configure', set('auto'), 'a');
  await one.call('session.configure', set('read-only'), 'b');

  expect(await two.call('session.configure', set('auto'), 'a')).toEqual(first);
  expect((await two.call('session.configure', set('edit'), 'a')).error.data.code).toBe('conflict');
  expect((await world.call('session.detail', { sessionId })).session.level).toBe('read-only');
  // A script that numbers its requests starts at 1 on every connection.
  await one.call('session.configure', set('auto'), 1);
  expect((await two.call('session.configure', set('edit'), 1)).result.level).toBe('edit');
});

test('an operation runs once, through an edit, a removal and a restart', async ({ world }) => {
  const pause = gate();
  const [session, other] = [await world.session('codex'), await world.session('codex')];
  await session.send(world.model.script('Work', [pause, say('Done.')]));
  const [edited, removed] = ['Draft', 'Mistake'].map((text) => ({
    text,
    queue: true,
    operationId: crypto.randomUUID(),
  }));
  const sendBoth = async () => [await session.send('', edited), await session.send('', removed)];
  const receipts = await sendBoth();
  await world.call('outbox.edit', { queueId: receipts[0].queueId, text: 'Final' });
  await world.call('outbox.remove', { queueId: receipts[1].queueId });
  expect(await sendBoth()).toEqual(receipts);
  pause.open();
  await session.rest();

  await world.restart('SIGKILL');
  expect(await sendBoth()).toEqual(receipts);
  const { operationId } = edited;
  expect(await session.send('Draft', { operationId: operationId.toUpperCase() })).toEqual(
    receipts[0],
  );
  const conflict = { code: 'conflict', message: expect.stringContaining('other content') };
  await expect(session.send('Final', { operationId })).rejects.toMatchObject(conflict);
  await expect(other.send('Draft', { operationId })).rejects.toMatchObject(conflict);
  await expect(world.session('codex', { operationId })).rejects.toMatchObject(conflict);
  expect((await session.rest()).outbox).toEqual([]);
  expect(world.model.requests.at(-1).prompts).toEqual(['Work', 'Final']);
});

test('an operation creates one session, and a refusal does not use it up', async ({ world }) => {
  const operationId = crypto.randomUUID();
  await expect(world.session('codex', { operationId, cwd: 'nowhere' })).rejects.toThrow('nowhere');
  const { sessionId } = await world.session('codex', { operationId });
  await world.restart('SIGKILL');
  expect((await world.session('codex', { operationId })).sessionId).toBe(sessionId);
  await expect(world.session('claude', { operationId })).rejects.toMatchObject({
    code: 'conflict',
  });
  expect((await world.call('session.list', {})).sessions).toHaveLength(1);
});
