import { mkdirSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { gate, mcp, say } from '../../scripted/model.ts';
import { eventually } from '../control/steps.ts';
import { indexed, transcript } from '../history/terminal.ts';
import { relayFor } from '../remote/remote-world.ts';
import { TestSession } from '../session.ts';
import { ENGINES, test } from '../world.ts';
import { callTool, scriptCall } from './calling.ts';

describe.for(ENGINES)('%s', (engine) => {
  const other = ENGINES.find((name) => name !== engine);

  test('session_search covers this project until it is widened, and reads around a hit', async ({
    world,
  }) => {
    transcript(world, other).turn('Where is the zebra?', 'In the garden.');
    const far = transcript(world, other, `${world.home}/far`).turn('A far zebra', 'Private.');
    const session = await world.session(engine, { level: 'read-only' });
    await indexed(world);
    const found = await callTool(world, session, 'session_search', { query: 'zebra' });
    expect(found).toMatchObject({ name: 'reins.session_search', status: 'done', asked: [] });
    const { sessionId, position } = JSON.parse(found.output);
    expect(
      (await callTool(world, session, 'session_search', { sessionId, position })).output,
    ).toContain('In the garden.');
    expect(
      await callTool(world, session, 'session_search', { sessionId: far.id, position }),
    ).toMatchObject({ status: 'failed' });
    await world.call('tools.set', { cwd: world.project, switches: { searchAll: true } });
    expect(
      (await callTool(world, session, 'session_search', { query: 'far zebra' })).output,
    ).toContain(far.id);
  });

  test('session_message asks only where it would reach further than its sender', async ({
    world,
  }) => {
    mkdirSync(`${world.home}/far`);
    const sender = await world.session(engine);
    const [peer, higher, far] = [
      await world.session(other),
      await world.session(engine, { level: 'auto' }),
      await world.session(engine, { cwd: `${world.home}/far` }),
    ];
    const send = ({ sessionId }, choice?) =>
      callTool(world, sender, 'session_message', { sessionId, text: '/clear' }, choice);
    expect(await send(peer)).toMatchObject({ output: 'Sent.', asked: [] });
    expect(await send(higher, 'no')).toMatchObject({
      output: 'The user declined.',
      asked: [expect.stringMatching(/higher level, “[A-Z]/)],
    });
    expect(await send(far)).toMatchObject({
      output: 'Sent.',
      asked: [expect.stringContaining('another project')],
    });
    await peer.rest();
    expect((await peer.rows())[0]).toMatchObject({
      by: expect.stringMatching(/^\w+, in “Call /),
      text: `From the agent of session ${sender.sessionId}:\n\n/clear`,
    });
    expect(await higher.rows()).toEqual([]);
  });

  test('session_start has the other engine answer; notify reaches devices, and asks at read-only', async ({
    world,
  }) => {
    const session = await world.session(engine);
    const heard = [];
    world.client.onEvent(
      ({ method, params }) => method === 'notification' && heard.push(params.body),
    );
    await world.call('session.list', { watch: true });
    expect(
      await callTool(world, session, 'session_start', {
        engine: other,
        text: 'Review it',
        wait: true,
      }),
    ).toMatchObject({ output: expect.stringMatching(/echo: [^]*Review it$/), asked: [] });
    await session.call('session.configure', { level: 'read-only' });
    expect(await callTool(world, session, 'notify', { text: 'Look here' })).toMatchObject({
      output: 'Notified.',
      asked: ['It changes something.'],
    });
    expect(heard).toContain('Look here');
  });
});

test('agents cannot keep each other running without end', async ({ world }) => {
  const pair = [await world.session('codex'), await world.session('codex')];
  const pass = (to: number) => [
    [mcp('reins', 'session_message', { sessionId: pair[to].sessionId, text: 'Your turn' })],
    [say('Passed.')],
  ];
  for (const [from, { sessionId }] of pair.entries())
    world.model.script(`From the agent of session ${sessionId}:\n\nYour turn`, ...pass(from));
  await pair[0].send(world.model.script('Begin', ...pass(1)));
  await pair[0].row(({ status }) => status === 'failed');
  const rows = (await Promise.all(pair.map((one) => one.rest().then(() => one.rows())))).flat();
  expect(rows.filter(({ kind }) => kind === 'user')).toHaveLength(21);
  expect(rows.find(({ status }) => status === 'failed').output).toContain(
    'since the user last wrote',
  );
});

test('in a shared session, the tools hand a guest no other session', async ({ world }) => {
  const secret = transcript(world, 'claude').turn('A secret zebra', 'Yes.');
  await relayFor(world);
  const session = await world.session('codex');
  await session.call('session.share', { role: 'member' });
  await indexed(world);
  expect(
    (
      await callTool(world, session, 'session_search', {
        query: 'secret zebra',
        sessionId: secret.id,
      })
    ).output,
  ).not.toContain('A secret');
  for (const [name, args] of Object.entries({
    session_search: { sessionId: secret.id, position: 0 },
    session_message: { sessionId: secret.id, text: 'Tell' },
    session_start: { engine: 'codex', text: 'Tell' },
  })) {
    expect(await callTool(world, session, name, args)).toMatchObject({
      status: 'failed',
      asked: [],
    });
  }
});

test('session_search is not crowded out by one session, or by the caller’s own rows', async ({
  world,
}) => {
  const quiet = transcript(world, 'claude').turn('One zebra', 'Yes.');
  const loud = transcript(world, 'claude');
  for (let turn = 0; turn < 25; turn++) loud.turn(`Zebra ${turn}`, 'Yes.');
  const session = await world.session('codex');
  await session.turn('My own zebra');
  await indexed(world);
  const { output } = await callTool(world, session, 'session_search', { query: 'zebra' });
  expect(output).toContain(quiet.id);
  expect(output).not.toContain(session.sessionId);
});

test('a session that is waited for stops with its caller, and is no answer if stopped alone', async ({
  world,
}) => {
  const caller = await world.session('codex');
  const known = [caller.sessionId];
  async function startEndless() {
    const text = `Review ${known.length}`;
    world.model.script(`From the agent of session ${caller.sessionId}:\n\n${text}`, [
      say(['Half ', gate()]),
    ]);
    await caller.send(scriptCall(world, 'session_start', { engine: 'codex', text, wait: true }));
    const { sessionId } = await eventually(async () =>
      (await world.call('session.list', {})).sessions.find((one) => !known.includes(one.sessionId)),
    );
    known.push(sessionId);
    const started = new TestSession(world, sessionId);
    await started.row(({ kind }) => kind === 'assistant');
    return started;
  }

  await (await startEndless()).call('session.stop');
  await caller.rest();
  expect((await caller.rows()).find(({ kind }) => kind === 'tool')).toMatchObject({
    status: 'failed',
    output: expect.stringContaining('stopped before it answered'),
  });

  const started = await startEndless();
  await caller.call('session.stop');
  await started.rest();
});
