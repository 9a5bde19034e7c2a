// Homes that Reins 0.1.0 left in a bad state.
import { expect } from 'vitest';
import { prompts } from '../control/steps.ts';
import { opened } from '../history/terminal.ts';
import { test, type Released } from '../upgrade/released.ts';
import { forkOf, promptsAfter, rewindTo, textsOf } from './prompts.ts';

const storyOf = (...texts: string[]) =>
  texts.flatMap((text) => [`user: ${text}`, `assistant: echo: ${text}`]);

/** A Codex session in the released build. A step is a message, or `rewind` or `fork` at the last. */
async function releasedSession(released: Released, steps: string[]) {
  await released.start();
  let [{ sessionId }] = await released.json('new', '--engine', 'codex');
  let rowId: string;
  for (const step of steps) {
    if (step === 'rewind') await released.json('rewind', sessionId, rowId);
    else if (step === 'fork') {
      [{ sessionId }] = await released.json('fork', sessionId);
      await released.json('rows', sessionId, '--all');
    } else [{ operationId: rowId }] = await released.json('send', sessionId, step, '--wait');
  }
  await released.stop();
  return { id: sessionId };
}

const FORGETFUL = ['A', 'B', 'rewind', 'C', 'rewind', 'D', 'rewind'];

test('an agent that a rewind has just made forget remembers again', async ({ world, released }) => {
  const session = await opened(world, await releasedSession(released, FORGETFUL));
  expect(await promptsAfter(world, session, 'E')).toEqual(['A', 'E']);
  expect(await session.story()).toEqual(storyOf('A', 'E'));
});

test('an agent that forgot and went on gets the whole conversation', async ({
  world,
  released,
}) => {
  const old = await releasedSession(released, [...FORGETFUL, 'E', 'F']);
  expect(prompts(world)).toEqual(['E', 'F']);

  const session = await opened(world, old);
  expect(await promptsAfter(world, session, 'G')).toEqual(['A', 'E', 'F', 'G']);
  expect(await (await forkOf(world, session)).story()).toEqual(storyOf('A', 'E', 'F', 'G'));
  await rewindTo(session, 'F');
  expect(await promptsAfter(world, session, 'H')).toEqual(['A', 'E', 'H']);
  expect(await session.story()).toEqual(storyOf('A', 'E', 'H'));
  expect((await world.call('session.list', {})).sessions).toHaveLength(2);
});

test('a fork of forks gets the rows that it lacked, in their places', async ({
  world,
  released,
}) => {
  const steps = ['A', 'fork', 'B', 'C', 'fork', 'D', 'fork', 'E', 'F', 'rewind', 'G'];
  const session = await opened(world, await releasedSession(released, steps));
  expect(await session.story()).toEqual(storyOf('A', 'B', 'C', 'D', 'E', 'G'));

  await rewindTo(session, 'G');
  await rewindTo(session, 'E');
  expect(await promptsAfter(world, session, 'H')).toEqual(['A', 'B', 'C', 'D', 'H']);
  await rewindTo(session, 'C');
  expect(await promptsAfter(world, session, 'I')).toEqual(['A', 'B', 'I']);
  expect(await textsOf(session)).toEqual(['A', 'B', 'I']);
});
