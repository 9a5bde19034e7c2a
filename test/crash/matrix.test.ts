// By default a seeded sample. REINS_CRASH_MATRIX=all runs every case.
import { afterAll, describe, expect, onTestFinished } from 'vitest';
import { test, type World } from '../world.ts';
import { ALL_CASES, BOUNDARIES, sample, type Case } from './cases.ts';
import { HAS_PROC, signal, stillAlive, treeOf } from './processes.ts';
import { SEED } from './random.ts';
import { Scene, SUBJECT } from './scene.ts';
import { readTranscripts } from './transcripts.ts';

const cases = process.env.REINS_CRASH_MATRIX === 'all' ? ALL_CASES : sample(SEED);
const tally = { cases: 0, messages: 0, unknown: 0 };

describe.skipIf(!HAS_PROC)('a crash (needs /proc)', () => {
  afterAll(() => console.log(`Crash matrix, seed ${SEED}: ${JSON.stringify(tally)}`));

  for (const crash of cases) {
    const { engine, victim, message, boundary } = crash;
    test(`${engine}: killing the ${victim} when a ${message} message is ${boundary}`, async ({
      world,
    }) => {
      const scene = await Scene.create(world, crash);
      const repeats = watchForRepeats(world, scene);
      await scene.reachBoundary();
      // Asking would give the engine time to record it.
      if (boundary !== 'read') expect((await scene.subject()).state).toBe(BOUNDARIES[boundary]);

      await killAndRecover(world, scene, crash);
      await scene.session.rest();
      await scene.send('Another message');
      const { session, outbox, tasks } = await scene.session.rest();

      const { ids, modelCopies } = readTranscripts(world);
      const isAmbiguous = modelCopies.includes(SUBJECT) && !ids.includes(scene.subjectId);
      expect(outbox).toMatchObject(isAmbiguous ? [{ text: SUBJECT, state: 'unknown' }] : []);
      const delivered = scene.sent.filter(({ text }) => !isAmbiguous || text !== SUBJECT);
      const expected = delivered.map(({ operationId }) => operationId);
      expect(ids.filter((id) => expected.includes(id))).toEqual(expected);
      // Claude can show a steer to the model a moment before writing it down. Killed there, it has
      // kept nothing of it and run no tool for it (see effects.test.ts), so it is rightly sent again.
      const wasUnwritten = engine === 'claude' && message === 'steering' && boundary === 'recorded';
      expect(repeats.slice(wasUnwritten && repeats[0] === SUBJECT ? 1 : 0)).toEqual([]);
      if (!isAmbiguous) {
        const remembered = world.model.requests.at(-1).prompts.join('\n').split('\n');
        const texts = delivered.map(({ text }) => text);
        expect(remembered.filter((line) => texts.includes(line))).toEqual(texts);
      }

      const rows = await scene.session.rows();
      const story = await scene.session.story();
      expect(rows.filter(({ kind }) => kind === 'user').map(({ id }) => id)).toEqual(expected);
      expect(rows.filter(({ status }) => status === 'running')).toEqual([]);
      expect({ status: session.status, tasks }).toEqual({ status: 'idle', tasks: [] });
      expect(story.at(-1)).toMatch(/^assistant: echo: Another message/);
      const notices = story.filter((line) => line === 'notice: interrupted');
      if (!isAmbiguous) {
        expect(notices, story.join('\n')).toHaveLength(wasCutShort(scene, crash) ? 1 : 0);
      }

      tally.cases += 1;
      tally.messages += scene.sent.length;
      tally.unknown += outbox.length;
    });
  }
});

async function killAndRecover(world: World, scene: Scene, { engine, victim, boundary }: Case) {
  const { pids } = scene.held ?? scene.tap.frames.at(-1);
  // Listing processes takes longer than an engine needs to record what it has read.
  process.kill(pids.engine, 'SIGSTOP');
  const doomed = treeOf(engine === 'claude' ? pids.parent : pids.proxy);
  onTestFinished(() => signal(doomed, 'SIGKILL'));

  // Stopped first, so that it cannot act on the daemon's death before its own.
  if (victim === 'daemon and host') process.kill(pids.parent, 'SIGSTOP');
  if (victim.includes('daemon')) await world.stop('SIGKILL');
  if (victim.includes('host')) process.kill(pids.parent, 'SIGKILL');
  signal(
    doomed.filter(({ pid }) => pid === pids.engine),
    victim === 'engine' ? 'SIGKILL' : 'SIGCONT',
  );
  scene.held?.release(boundary === 'in the pipe' ? 'pass' : 'drop');

  // With both of its keepers dead, only the next daemon can end the engine.
  if (victim === 'daemon and host') await world.start();
  await expect.poll(() => stillAlive(doomed)).toEqual([]);
  scene.openGates();
  if (victim === 'daemon') await world.start();
}

/** The messages that went to the engine again after the model had seen them. */
function watchForRepeats(world: World, scene: Scene) {
  const repeats: string[] = [];
  scene.tap.onFrame = ({ direction, frame }) => {
    const sent = scene.sent.find(({ operationId }) => frame.includes(operationId));
    if (direction !== 'in' || !sent) return;
    const seen = world.model.requests.flatMap(({ prompts }) => prompts);
    if (seen.some((prompt) => prompt.includes(sent.text))) repeats.push(sent.text);
  };
  return repeats;
}

function wasCutShort({ tap, subjectId }: Scene, { message, boundary }: Case) {
  if (boundary === 'answered') return false;
  if (boundary === 'stored') return message === 'queued';
  if (message === 'steering') return true;
  // Its turn had begun unless it had to be sent again, which the checks above have justified.
  const sendings = tap.frames.filter(
    ({ direction, frame }) => direction === 'in' && frame.includes(subjectId),
  );
  return sendings.length === 1;
}
