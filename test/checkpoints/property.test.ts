// To try many cases: REINS_SEED=any REINS_CASES=100 npm test -- test/checkpoints/property.test.ts
import { describe, expect } from 'vitest';
import { meanwhile, say, type Reply } from '../../scripted/model.ts';
import { pick, SEED, seeded } from '../crash/random.ts';
import type { TestSession } from '../session.ts';
import {
  betweenTools,
  commandDuring,
  daemonCatchesUp,
  filesOf,
  repository,
  turnOf,
} from '../workbench/repository.ts';
import { ENGINES, test, type World } from '../world.ts';
import { linesIn, RandomWork } from './random-work.ts';

const CASES = Array.from(
  { length: Number(process.env.REINS_CASES ?? 2) },
  (_, n) => `${SEED}/${n}`,
);
const TURNS = 3;
const STEPS = 4;

/** Plans what the agent, the person and a second session do in one project. */
function planner(
  world: World,
  work: RandomWork,
  random: () => number,
  [session, second]: TestSession[],
) {
  const script = (...replies: Reply[]) =>
    world.model.script(`Work ${crypto.randomUUID()}`, ...replies, [say('Done.')]);

  function bySecond(step = random() < 0.5 ? work.byEdit('second') : work.byCommand('second')) {
    const prompt = script([step]);
    return () => turnOf(second, prompt);
  }

  function byOthers() {
    const change: () => unknown = random() < 0.7 ? work.byPerson() : bySecond();
    return () => betweenTools(world, session, change);
  }

  /** Gives the function that runs the turn. */
  function turn() {
    let whileAsked: (() => unknown) | undefined;
    const steps = {
      edit: () => [work.byEdit('agent')],
      command: () => [work.byCommand('agent')],
      whileThinking: () => [meanwhile(byOthers()), ...pick([steps.edit, steps.command], random)()],
      whileRunning: () => commandDuring(world, bySecond()),
      whileAsking() {
        const change = byOthers();
        return [meanwhile(() => void (whileAsked = change)), work.byCommand('agent', true)];
      },
    };
    const replies = Array.from({ length: STEPS }, () => [
      meanwhile(() => daemonCatchesUp(session)),
      ...pick(Object.values(steps), random)(),
    ]);
    const prompt = script(...replies);
    return () =>
      turnOf(session, prompt, () => {
        const change = whileAsked;
        whileAsked = undefined;
        return change?.();
      });
  }

  return { byOthers, turn };
}

describe.for(ENGINES)('%s', (engine) => {
  test.for(CASES)(
    'a rewind loses no byte that the agent did not write (seed %s)',
    { timeout: 240_000 },
    async (seed, { world }) => {
      const random = seeded(`${engine}/${seed}`);
      const work = new RandomWork(world, random);
      repository(world, work.files);
      const session = await world.session(engine);
      const second = await world.session(pick(ENGINES, random));
      const plan = planner(world, work, random, [session, second]);

      const turns = [];
      for (let count = 0; count < TURNS; count++) {
        if (random() < 0.6) await plan.byOthers()();
        const start = { files: filesOf(world), logged: work.log.length };
        turns.push({ ...start, rowId: await plan.turn()() });
      }
      if (random() < 0.6) await plan.byOthers()();
      const last = filesOf(world);
      expect(last, 'every planned change was made').toEqual(work.files);

      const { rowId, files: first, logged } = pick(turns, random);
      const preview = await session.call('rewind.preview', { rowId });
      const { saved, ...done } = await session.call('rewind.apply', {
        rowId,
        digest: preview.digest,
      });
      const rewound = filesOf(world);
      expect(done).toEqual(preview);

      const isLeft = (path: string) => done.conflicts.includes(path);
      const log = work.log.slice(logged);
      // What the agent removed comes back, unless it has been in a file that is listed as left.
      const inLeftFiles = new Set(
        log.filter(({ paths }) => paths.some(isLeft)).flatMap(({ held }) => held),
      );
      const removedByAgent = log
        .filter(({ writer }) => writer === 'agent')
        .flatMap(({ removed }) => removed)
        .filter((line) => !inLeftFiles.has(line));
      const lost = new Set([...linesIn(last), ...removedByAgent]).difference(linesIn(rewound));
      expect(
        [...lost].filter((line) => !line.startsWith('agent')),
        `lines were lost after ${JSON.stringify({ log, left: done.left }, ['log', 'writer', 'paths', 'left', 'path', 'reason'])}`,
      ).toEqual([]);

      for (const path of new Set(log.flatMap(({ paths }) => paths))) {
        const changes = log.filter(({ paths }) => paths.includes(path));
        const isAgentsAlone = changes.every(
          ({ writer, paths }) => writer === 'agent' && paths.length === 1,
        );
        if (isAgentsAlone) expect(rewound[path], `${path} is as before`).toBe(first[path]);
        else if (isLeft(path)) expect(rewound[path], `${path} is left`).toBe(last[path]);
      }

      await session.turn('Next');
      if (saved) await session.call('rewind.putBack', { number: saved.number });
      expect(filesOf(world), 'all is put back').toEqual(last);
    },
  );
});
