import { describe, expect } from 'vitest';
import { inTerminal } from '../history/terminal.ts';
import { TestSession } from '../session.ts';
import { ENGINES, test } from '../world.ts';
import { forkOf, promptsAfter, rewindTo, textsOf } from './prompts.ts';

test('Codex: rewinds in a row keep what came before them', async ({ world }) => {
  const session = await world.session('codex');
  await session.turn('A');
  for (const text of ['B', 'C', 'D']) {
    await session.turn(text);
    await rewindTo(session, text);
  }
  expect(await promptsAfter(world, session, 'E')).toEqual(['A', 'E']);
});

test('Codex: a fork of a fork shows the whole conversation', async ({ world }) => {
  let session = await world.session('codex');
  for (const text of ['A', 'B', 'C']) {
    await session.turn(text);
    session = await forkOf(world, session);
  }
  expect(await session.story()).toEqual(
    ['A', 'B', 'C'].flatMap((text) => [`user: ${text}`, `assistant: echo: ${text}`]),
  );
});

describe.for(ENGINES)('%s', (engine) => {
  test('a rewind to /clear brings back what the agent knew', async ({ world }) => {
    const session = await world.session(engine);
    for (const text of ['A', '/clear']) await session.turn(text);
    await rewindTo(session, '/clear');
    expect(await promptsAfter(world, session, 'B')).toEqual(['A', 'B']);
    expect(await textsOf(session)).toEqual(['A', 'B']);
  });

  test('/clear in a fork that nobody has opened comes after its messages', async ({ world }) => {
    const session = await world.session(engine);
    await session.turn('A');
    const { sessionId } = await session.call('session.fork', { operationId: crypto.randomUUID() });
    await world.call('message.send', {
      sessionId,
      text: '/clear',
      operationId: crypto.randomUUID(),
    });
    const fork = new TestSession(world, sessionId);
    await fork.rest();
    expect(await textsOf(fork)).toEqual(['A', '/clear']);
  });

  test('a message from a terminal ends the chance to undo a rewind', async ({ world }) => {
    const session = await world.session(engine);
    for (const text of ['A', 'B']) await session.turn(text);
    await rewindTo(session, 'B');
    const { engineSessionId } = (await session.call('session.detail')).session;
    await inTerminal(world, engine, 'C', engineSessionId).exited;
    await expect(session.call('rewind.undo')).rejects.toThrow('until the next message');
    expect(await textsOf(session)).toEqual(['A', 'C']);
  });
});
