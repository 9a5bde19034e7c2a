import { mkdirSync, readFileSync, renameSync, rmdirSync, writeFileSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { ENGINES, test, type World } from '../world.ts';
import { HAS_PROC, stillAlive, treeOf } from './processes.ts';
import { Scene, SUBJECT } from './scene.ts';
import { modelCopyIn, readTranscripts, transcriptFiles } from './transcripts.ts';

/** Kills the daemon with a message in flight, and starts it again on a changed transcript. */
async function crashAround(world: World, scene: Scene, change: (transcript: string) => void) {
  await scene.reachBoundary();
  const { queueId } = scene.sent.pop();
  await world.call('outbox.remove', { queueId });
  const engine = treeOf(scene.held.pids.proxy);
  await world.stop('SIGKILL');
  scene.held.release('drop');
  await expect.poll(() => stillAlive(engine)).toEqual([]);
  scene.openGates();
  change(transcriptFiles(world)[0]);
  await world.start();
  await scene.session.rest();
  return scene;
}

async function withUnreadableTranscript(world: World, engine: (typeof ENGINES)[number]) {
  const scene = await Scene.create(world, { engine, message: 'later', boundary: 'dispatched' });
  // A folder in its place, since permissions do not stop root.
  await crashAround(world, scene, (transcript) => {
    renameSync(transcript, `${transcript}.aside`);
    mkdirSync(transcript);
  });
  const transcript = transcriptFiles(world)[0];
  rmdirSync(transcript);
  renameSync(`${transcript}.aside`, transcript);
  return scene;
}

async function withCutRollout(world: World) {
  const wanted = { engine: 'codex', message: 'later', boundary: 'recorded' } as const;
  return crashAround(world, await Scene.create(world, wanted), (rollout) => {
    const lines = readFileSync(rollout, 'utf8').trimEnd().split('\n');
    const copy = lines.findIndex((line) => modelCopyIn(JSON.parse(line)).includes(SUBJECT));
    writeFileSync(rollout, `${lines.slice(0, copy + 1).join('\n')}\n`);
  });
}

const doubts = [
  ...ENGINES.map((engine) => ({
    name: `${engine}'s transcript cannot be read`,
    reason: /cannot be read/,
    arrange: (world: World) => withUnreadableTranscript(world, engine),
  })),
  {
    name: "a Codex rollout ends at the model's copy of a message",
    reason: /while it was recording/,
    arrange: withCutRollout,
  },
];

describe.skipIf(!HAS_PROC).for(doubts)('$name (needs /proc)', ({ arrange, reason }) => {
  async function userRows({ session }: Scene) {
    return (await session.rows()).filter(({ kind }) => kind === 'user').map(({ id }) => id);
  }

  test('the message is unknown, and Resend runs it once as a linked operation', async ({
    world,
  }) => {
    const scene = await arrange(world);
    const unknown = await scene.subject();
    expect(unknown).toMatchObject({ state: 'unknown', reason: expect.stringMatching(reason) });

    const resend = { queueId: unknown.queueId, operationId: crypto.randomUUID() };
    const receipt = await world.call('outbox.resend', resend);
    expect(await world.call('outbox.resend', resend)).toEqual(receipt);
    expect((await scene.session.rest()).outbox).toEqual([]);

    expect(await world.call('outbox.get', { queueId: receipt.queueId })).toMatchObject({
      state: 'delivered',
      text: SUBJECT,
      resends: scene.subjectId,
    });
    const { ids } = readTranscripts(world);
    expect(ids).toEqual([scene.sent[0].operationId, resend.operationId]);
    expect(await userRows(scene)).toEqual(ids);
  });

  test('it stays unknown through a restart, and after Discard it never runs', async ({ world }) => {
    const scene = await arrange(world);
    await world.restart();
    const { outbox } = await scene.session.rest();
    expect(outbox).toMatchObject([{ operationId: scene.subjectId, state: 'unknown' }]);

    await world.call('outbox.remove', { queueId: outbox[0].queueId });
    // A device that missed the receipt may still repeat the operation.
    await scene.session.send(SUBJECT, { operationId: scene.subjectId });
    const next = await scene.session.send('Something else');
    expect((await scene.session.rest()).outbox).toEqual([]);

    const { ids } = readTranscripts(world);
    expect(ids).toEqual([scene.sent[0].operationId, next.operationId]);
    expect(await userRows(scene)).toEqual(ids);
  });
});
