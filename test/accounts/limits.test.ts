import { describe, expect } from 'vitest';
import { checklist, fail, gate, say, write } from '../../scripted/model.ts';
import { readTranscripts } from '../crash/transcripts.ts';
import { indexed, inTerminal } from '../history/terminal.ts';
import { TestSession } from '../session.ts';
import { ENGINES, test, type World } from '../world.ts';
import { credentialFor, standInForOpenAi } from './services.ts';

/** A session that has done some work, then hit a limit with two messages queued. */
async function limited(world: World, engine: string) {
  const [session, held] = [await world.session(engine), gate()];
  await session.send(
    world.model.script(
      'Build it',
      [checklist(['Write the tests']), write('a.txt', 'a\n')],
      [held, say('Half done.')],
    ),
  );
  const sent = await Array.fromAsync(
    [world.model.script('Hit it', [fail(429, 'usage-limit', { times: 1 })]), 'One', 'Two'],
    (text) => session.send(text, { queue: true }),
  );
  held.open();
  const {
    session: { problem },
    outbox,
  } = await session.rest();
  expect([problem?.code, outbox.map(({ text, held: isHeld }) => isHeld && text)]).toEqual([
    'usage-limit',
    ['One', 'Two'],
  ]);
  const ids = sent.slice(1).map(({ operationId }) => operationId);
  return {
    session,
    expectEachRanOnce: () =>
      expect(readTranscripts(world).ids.filter((id) => ids.includes(id))).toEqual(ids),
  };
}

describe.for(ENGINES)('after a limit, %s', (engine) => {
  test('goes on at the time chosen, across a restart', async ({ world }) => {
    const { session, expectEachRanOnce } = await limited(world, engine);
    await session.call('session.retry', { at: Date.now() + 1500 });
    await world.restart('SIGKILL');
    await session.row(({ text }) => text === 'echo: Two');
    expect((await session.rest()).session).toMatchObject({ status: 'idle', retryAt: null });
    expectEachRanOnce();
  });

  test('goes on under another account', async ({ world }) => {
    await standInForOpenAi(world);
    const { session, expectEachRanOnce } = await limited(world, engine);
    const { accountId } = await world.call('account.add', {
      engine,
      kind: 'key',
      name: 'Spare',
      key: 'sk-spare',
    });
    await session.call('session.move', { accountId });
    await world.cli('retry', session.sessionId);
    await session.rest();
    expect(credentialFor(world, 'Two')).toBe('sk-spare');
    expectEachRanOnce();
  });

  test('hands off to the other engine, with a brief and the queue', async ({ world }) => {
    const { session, expectEachRanOnce } = await limited(world, engine);
    const [other, asked] = [ENGINES.find((name) => name !== engine), world.model.requests.length];
    const next = new TestSession(
      world,
      (await world.cli('handoff', session.sessionId, '--engine', other)).stdout.trim(),
    );
    await next.rest();
    const [link, brief, ...rest] = await next.rows();
    expect(link).toMatchObject({ linked: session.sessionId });
    expect(brief.text).toMatch(/- Build it\n- Hit it[^]*Half done\.[^]*a\.txt[^]*Write the tests/);
    expect(rest.at(-1).text).toBe('echo: Two');
    expect(
      world.model.requests.slice(asked).filter((request) => request.engine === engine),
    ).toEqual([]);
    expect(await session.rest()).toMatchObject({ outbox: [], session: { status: 'idle' } });
    expectEachRanOnce();
  });

  test('usage counts terminals, and nothing twice across resumes and forks', async ({ world }) => {
    await inTerminal(world, engine, 'In a terminal').exited;
    const session = await world.session(engine);
    for (const text of ['First', 'Second']) await session.turn(text);
    const fork = await session.call('session.fork', { operationId: crypto.randomUUID() });
    await new TestSession(world, fork.sessionId).turn('Third');
    await indexed(world);
    const cost = engine === 'codex' ? null : expect.closeTo(4 * 0.052);
    expect((await world.cli('usage', '--by', 'project', '--json')).json).toEqual([
      { name: world.project, input: 48_000, cached: 0, output: 800, cost },
    ]);
  });
});
