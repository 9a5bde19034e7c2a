import { expect } from 'vitest';
import { Unsent, type UnsentMessage } from '../../src/client/unsent.ts';
import { test } from '../world.ts';
import { faultyLink } from './faulty-link.ts';

function deviceDisk() {
  const copies = new Map<string, UnsentMessage>();
  return {
    texts: () => [...copies.values()].map(({ message }) => message.text),
    // A disk gives no order of its own.
    load: async () => [...copies.values()].toReversed(),
    put: async (unsent: UnsentMessage) => void copies.set(unsent.message.operationId, unsent),
    remove: async (operationId: string) => void copies.delete(operationId),
  };
}

function message(sessionId: string, text: string) {
  return { sessionId, text, operationId: crypto.randomUUID(), queue: true };
}

test('messages stay on the device until their receipts, and run once, in order', async ({
  world,
}) => {
  const session = await world.session('codex');
  const disk = deviceDisk();
  const { connection, wire } = faultyLink(world);
  wire.losing = true;
  const first = new Unsent(connection, disk);
  const outcomes = ['A', 'B', 'C'].map((text) => first.send(message(session.sessionId, text)));
  await session.row((row) => row.kind === 'user');
  connection.close();
  await Promise.all(outcomes);
  expect(wire.sent.map(({ params }) => params.text)).toEqual(['A']);
  expect(disk.texts()).toEqual(['A', 'B', 'C']);

  await new Unsent(world.client, disk).restore();
  await expect.poll(disk.texts).toEqual([]);
  await session.rest();
  expect(world.model.requests.at(-1).prompts).toEqual(['A', 'B', 'C']);
});

test('a refused message is kept with its reason, and is not sent again unasked', async ({
  world,
}) => {
  await world.start();
  const disk = deviceDisk();
  const { connection, wire } = faultyLink(world);
  const outcome = await new Unsent(connection, disk).send(message('gone', 'Hello'));
  expect(outcome).toMatchObject({ error: { code: 'not-found' } });

  const reopened = new Unsent(connection, disk);
  await reopened.restore();
  await reopened.send(message('gone', 'Later'));
  expect(reopened.messages.get()[0].error).toContain('no session gone');
  expect(wire.sent.map(({ params }) => params.text)).toEqual(['Hello', 'Later']);
});

test('a message that is discarded while it waits its turn is never sent', async ({ world }) => {
  const { sessionId } = await world.session('codex');
  const { connection, wire } = faultyLink(world);
  const unsent = new Unsent(connection, deviceDisk());
  const messages = ['A', 'Mistake', 'B'].map((text) => message(sessionId, text));
  const outcomes = messages.map((each) => unsent.send(each));
  await unsent.discard(messages[1].operationId);
  await Promise.all(outcomes);
  expect(wire.sent.map(({ params }) => params.text)).toEqual(['A', 'B']);
});
