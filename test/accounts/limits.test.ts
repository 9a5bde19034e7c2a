import { describe, expect } from 'vitest';
import { checklist, fail, gate, say, write } from '../../scripted/model.ts';
import { timeOf } from '../../src/client/limits.ts';
import { prompts } from '../control/steps.ts';
import { readTranscripts } from '../crash/transcripts.ts';
import { indexed, inTerminal } from '../history/terminal.ts';
import { TestSession } from '../session.ts';
import { ENGINES, test, type World } from '../world.ts';
import { credentialFor, signInToClaude, standInForOpenAi } from './services.ts';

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

  test('tells a refused key from a limit, and holds the queue whole for each', async ({
    world,
  }) => {
    const [session, held] = [await world.session(engine), gate()];
    await session.send(world.model.script('Go', [held, say('Done.')]));
    world.model.script('Refused', [fail(401)]);
    world.model.script('Limited', [fail(429)]);
    for (const text of ['Refused', 'Limited', 'Last']) await session.send(text, { queue: true });
    const standing = async () => {
      const { session: rested, outbox } = await session.rest();
      return [rested.problem?.code, ...outbox.map((entry) => entry.held && entry.text)];
    };
    held.open();
    expect(await standing()).toEqual(['signed-out', 'Limited', 'Last']);
    await session.call('session.retry');
    expect(await standing()).toEqual(['usage-limit', 'Last']);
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
    // The turn that was cut short is finished before the queue goes on.
    expect(prompts(world).join('\n')).toMatch(/Hit it\s+Continue\.\nOne\nTwo$/);
    await expect(session.call('session.retry')).rejects.toThrow('Nothing has failed');
    expectEachRanOnce();
  });

  test('hands off to the other engine, with a brief and the queue', async ({ world }) => {
    const { session, expectEachRanOnce } = await limited(world, engine);
    const asked = world.model.requests.length;
    const next = new TestSession(
      world,
      (await world.cli('handoff', session.sessionId)).stdout.trim(),
    );
    await next.rest();
    const [link, brief, ...rest] = await next.rows();
    expect(link).toMatchObject({ linked: session.sessionId });
    expect(brief.text).toMatch(/Hit it[^]*- Build it[^]*Half done\.[^]*a\.txt[^]*Write the tests/);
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
      { name: world.project, input: 48_000, cached: 0, output: 800, cost, isPartial: !cost },
    ]);
  });
});

test('trying again too early uses up none of the queue', async ({ world }) => {
  const { session } = await limited(world, 'codex');
  world.model.script('Continue.', [fail(429, 'usage-limit')]);
  await session.call('session.retry');
  const { outbox } = await session.rest();
  expect(outbox.map(({ text, held }) => held && text)).toEqual(['One', 'Two']);
});

test('a brief is bounded, and keeps the last request whole, also through a second hand-off', async ({
  world,
}) => {
  const session = await world.session('codex');
  const handOff = async (from: TestSession, engine: string) => {
    const { sessionId } = await from.call('session.handOff', {
      engine,
      operationId: crypto.randomUUID(),
    });
    const next = new TestSession(world, sessionId);
    await next.rest();
    return { next, brief: (await next.rows())[1].text };
  };
  await expect(handOff(session, 'claude')).rejects.toThrow('nothing to hand off');
  const request = `${'Do this. '.repeat(600)}The end.`;
  for (const text of ['a\n'.repeat(9000), request, 'Continue.']) await session.turn(text);
  const first = await handOff(session, 'claude');
  const second = await handOff(first.next, 'codex');
  for (const { brief } of [first, second]) {
    expect(brief.includes(request)).toBe(true);
    expect(brief.length).toBeLessThan(32_000);
  }
});

test("Claude's use shows before any warning, and a passing refusal is no limit", async ({
  world,
}) => {
  signInToClaude(world, world.env.CLAUDE_CONFIG_DIR, 'own-token');
  const session = await world.session('claude');
  const limits = async () => (await world.call('account.list', {})).accounts.at(-1).limits;
  await session.turn(world.model.script('Busy', [fail(429, 'usage-limit', { times: 1 })]));
  expect(await limits()).toEqual([]);
  // Claude drops a window whose reset is too far off.
  const reset = Math.round(Date.now() / 1000) + 4 * 3600;
  const unified = {
    status: 'allowed',
    reset: `${reset}`,
    'representative-claim': 'five_hour',
    '5h-utilization': '0.25',
    '5h-reset': `${reset}`,
    '7d-utilization': '0.5',
    '7d-reset': `${reset}`,
  };
  for (const [name, value] of Object.entries(unified))
    world.model.headers[`anthropic-ratelimit-unified-${name}`] = value;
  await session.turn('Hello');
  expect(await limits()).toEqual([
    { name: '7 days', usedPercent: 50, resetsAt: reset * 1000 },
    { name: '5 hours', usedPercent: 25, resetsAt: reset * 1000 },
  ]);
});

test("a reset next week does not read as today's", () => {
  const now = new Date(2027, 0, 4, 12).getTime();
  const inDays = (days: number) => timeOf(now + days * 86_400_000, now);
  expect(new Set([0, 1, 7, 14].map(inDays)).size).toBe(4);
});
