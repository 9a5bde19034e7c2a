import { describe, expect } from 'vitest';
import { AppServer } from '../../src/engines/codex/app-server.ts';
import { codexBinary } from '../../src/platform/engine-binaries.ts';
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

test("Claude: its own command to start afresh is marked like Reins's", async ({ world }) => {
  const session = await world.session('claude');
  for (const text of ['A', '/new', 'B']) await session.turn(text);
  await rewindTo(session, 'B');
  expect(await promptsAfter(world, session, 'C')).toEqual(['C']);
  expect(await session.story()).toContain('notice: cleared');
});

test('Codex: the screen follows reverts that another program makes', async ({ world }) => {
  const session = await world.session('codex');
  for (const text of ['A', 'B', 'C', 'Dropped']) await session.turn(text);
  await rewindTo(session, 'Dropped');
  const { engineSessionId: threadId } = (await session.call('session.detail')).session;

  for (const left of [['A', 'B'], ['A'], []]) {
    const server = new AppServer(codexBinary(), 'test', world.env);
    const request = (method: string, params = {}) =>
      server.request(method as never, { threadId, ...params });
    await server.initialize();
    await request('thread/resume', { permissions: ':workspace', excludeTurns: true });
    const { data: turns } = await request('thread/turns/list', { sortDirection: 'asc' });
    await request('thread/revert', { beforeTurnId: turns[left.length]['id'] });
    await server.close();

    await expect.poll(() => textsOf(session)).toEqual(left);
    expect(await promptsAfter(world, session, 'Next')).toEqual([...left, 'Next']);
  }
  expect(await session.story()).toEqual(['user: Next', 'assistant: echo: Next']);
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

  test('what a terminal adds to a conversation that was cleared is marked', async ({ world }) => {
    const session = await world.session(engine);
    const { engineSessionId } = (await session.turn('A')).session;
    await session.turn('/clear');
    await inTerminal(world, engine, 'B', engineSessionId).exited;
    expect((await session.story()).slice(3)).toEqual([
      'notice: cleared',
      'notice: info',
      'user: B',
      'assistant: echo: B',
    ]);
    expect(await promptsAfter(world, session, 'C')).toEqual(['C']);
    expect((await session.story()).slice(7)).toEqual(['user: C', 'assistant: echo: C']);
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
