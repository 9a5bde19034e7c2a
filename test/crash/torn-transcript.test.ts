// Codex saves the model's copy of a message first, and the item with its id after that.
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { gate, say } from '../../scripted/model.ts';
import type { Message } from '../../src/protocol/messages.ts';
import { prompts } from '../control/steps.ts';
import type { TestSession } from '../session.ts';
import { PIXEL } from '../tools/calling.ts';
import { test, type World } from '../world.ts';
import { HAS_PROC, signal, stillAlive, treeOf } from './processes.ts';
import { idsIn, modelCopyIn, readTranscripts, recordsIn, transcriptFiles } from './transcripts.ts';

/**
 * The last turn of a rollout, as a kill during a soak left it. Message 50 is whole, message 51 has
 * only the model's copy, and messages 52 and 53 were in flight too.
 */
const TORN_TURN = recordsIn(
  readFileSync(join(import.meta.dirname, 'fixtures/torn-turn.jsonl'), 'utf8'),
);
const soakMessage = (number: number) => `Message ${number} of codex 1.1`;

/** Starts a turn whose answer waits, so that Codex takes these steers and records none of them. */
async function steersInFlight(world: World, steers: Partial<Message>[]) {
  const session = await world.session('codex');
  const answer = gate();
  await session.send(world.model.script('Begin', [say(['Half, ', answer, 'and the rest.'])]));
  await answer.reached;
  for (const { text, ...options } of steers) await session.send(text, options);
  await session.until(
    ({ outbox }) => outbox.filter(({ state }) => state === 'dispatched').length === steers.length,
  );
  return { session, answer };
}

/** The daemon is frozen first, so that it learns nothing from the engine's end. */
async function killEverything(world: World) {
  const processes = treeOf(world.daemon.pid);
  world.daemon.kill('SIGSTOP');
  signal(
    processes.filter(({ pid }) => pid !== world.daemon.pid),
    'SIGKILL',
  );
  await world.stop('SIGKILL');
  await expect.poll(() => stillAlive(processes)).toEqual([]);
}

/** Adds records to the rollout. Only their line numbers change, which Codex checks. */
function appendRecords(world: World, records: object[]) {
  const [rollout] = transcriptFiles(world);
  const first = recordsIn(readFileSync(rollout, 'utf8')).at(-1).ordinal + 1;
  for (const [index, record] of records.entries())
    appendFileSync(rollout, `${JSON.stringify({ ...record, ordinal: first + index })}\n`);
}

async function undelivered(session: TestSession) {
  const { outbox } = await session.rest();
  return outbox.map(({ state, text }) => `${state}: ${text}`);
}

describe.skipIf(!HAS_PROC)("a rollout that ends at the model's copy (needs /proc)", () => {
  test('leaves only that message in doubt, and sends the others once', async ({ world }) => {
    const [recordedId] = TORN_TURN.flatMap(idsIn);
    const { session, answer } = await steersInFlight(world, [
      { text: soakMessage(50), operationId: recordedId },
      ...[51, 52, 53].map((number) => ({ text: soakMessage(number) })),
    ]);
    await killEverything(world);
    answer.open();
    appendRecords(world, TORN_TURN);
    await world.start();

    expect(await undelivered(session)).toEqual([`unknown: ${soakMessage(51)}`]);
    expect(prompts(world)).toEqual(['Begin', ...[50, 51, 52, 53].map(soakMessage)]);
    expect(readTranscripts(world).ids).toHaveLength(4);
  });

  test.for([
    { copy: 'could be either of two', texts: [soakMessage(51), soakMessage(51)] },
    { copy: 'fits none of them', texts: ['One', 'Two'] },
  ])('sends nothing again if the copy $copy', async ({ texts }, { world }) => {
    const steers = texts.map((text) => ({ text }));
    const { session, answer } = await steersInFlight(world, steers);
    await killEverything(world);
    answer.open();
    appendRecords(world, TORN_TURN.slice(-1));
    await world.start();

    expect(await undelivered(session)).toEqual(texts.map((text) => `unknown: ${text}`));
  });

  test('knows the copy of a message that has a picture', async ({ world }) => {
    const withPicture = {
      text: 'It looks\n  wrong ',
      images: [{ mediaType: 'image/png', data: PIXEL } as const],
    };
    const { session, answer } = await steersInFlight(world, [withPicture, { text: 'And more' }]);
    // Codex writes the copy while the daemon is frozen, and the test cuts off all that follows it.
    const [rollout] = transcriptFiles(world);
    world.daemon.kill('SIGSTOP');
    answer.open();
    await expect.poll(() => readTranscripts(world).ids).toHaveLength(3);
    await killEverything(world);
    const lines = readFileSync(rollout, 'utf8').trimEnd().split('\n');
    const copy = lines.findIndex((line) =>
      modelCopyIn(JSON.parse(line)).includes(withPicture.text),
    );
    // Ruling messages out is safe only while Codex saves one message whole before the next.
    const records = lines.slice(copy).map((line) => JSON.parse(line));
    expect(records.findIndex((record) => idsIn(record).length > 0)).toBeLessThan(
      records.findIndex((record) => modelCopyIn(record).includes('And more')),
    );
    writeFileSync(rollout, `${lines.slice(0, copy + 1).join('\n')}\n`);
    await world.start();

    expect(await undelivered(session)).toEqual([`unknown: ${withPicture.text}`]);
    expect(prompts(world).at(-1)).toBe('And more');
  });
});
