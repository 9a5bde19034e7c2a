import { expect } from 'vitest';
import { gate, say } from '../../scripted/model.ts';
import { ENGINES, test } from '../world.ts';

test.for(ENGINES)('%s: text that was on screen outlasts a crash', async (engine, { world }) => {
  const session = await world.session(engine);
  const shown = 'Every one of these words was on screen.';
  await session.send(world.model.script('Talk', [say([shown, gate(), ' Not these.'])]));
  await session.row((row) => row.kind === 'assistant' && row.text === shown);
  await world.restart('SIGKILL');
  await session.rest();
  expect(await session.story()).toEqual([
    'user: Talk',
    `assistant (interrupted): ${shown}`,
    'notice: interrupted',
  ]);
});
