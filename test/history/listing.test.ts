// How the list of sessions follows what terminals do.
import { appendFileSync, existsSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { fail, gate, run, say } from '../../scripted/model.ts';
import { TestSession } from '../session.ts';
import { ENGINES, test, type World } from '../world.ts';
import { fixture, install } from './recordings.ts';
import { inTerminal } from './terminal.ts';
import { InteractiveTerminal } from './tmux.ts';

const listed = async (world: World) => (await world.call('session.list', {})).sessions[0];
const listing = (world: World) => expect.poll(() => listed(world));
const rowsOf = ({ client }: World, { sessionId }: { sessionId: string }) =>
  TestSession.rowsOf(client, { sessionId });

async function resumed(world: World, engine: string) {
  const { engineSessionId } = await listed(world);
  const resume = engine === 'codex' ? 'resume' : '--resume';
  return InteractiveTerminal.open(world, engine, resume, engineSessionId);
}

describe.for(ENGINES)('%s', (engine) => {
  test('a copied transcript is dated by its last record', async ({ world }) => {
    const then = '2025-03-04T05:06:07.000Z';
    const text = fixture(`${engine}/editor`).toString();
    const { path } = install(world, engine, text.replaceAll(/(?<="timestamp":")[^"]+/g, then));
    await world.start();
    const expected = { title: 'Explain this', updatedAt: Date.parse(then), unread: false };
    await listing(world).toMatchObject(expected);

    await world.stop();
    utimesSync(path, new Date(), new Date());
    await world.start();
    expect(await listed(world)).toMatchObject(expected);
  });

  test('a message from a terminal brings an archived session back', async ({ world }) => {
    await inTerminal(world, engine, 'One').exited;
    await world.start();
    const { sessionId } = await listed(world);
    await world.call('session.organize', { sessionId, archived: true });
    await inTerminal(world, engine, 'Two', sessionId).exited;
    await listing(world).toMatchObject({ archived: false });
  });

  test('/rename in a terminal gives the new title', async ({ world }) => {
    await world.start();
    const terminal = await InteractiveTerminal.open(world, engine);
    await terminal.enter('Hello');
    await terminal.answers('echo: Hello');
    await listing(world).toBeDefined();
    await terminal.enter('/rename Better name');
    await listing(world).toMatchObject({ title: 'Better name' });
  });

  test('the later of a name given in Reins and a /rename is the title', async ({ world }) => {
    const { sessionId } = await world.session(engine);
    await world.cli('send', sessionId, 'Hello', '--wait');
    await world.call('session.organize', { sessionId, title: 'From Reins' });
    const terminal = await resumed(world, engine);
    await terminal.enter('/rename From the terminal');
    await listing(world).toMatchObject({ title: 'From the terminal' });

    await world.call('session.organize', { sessionId, title: 'From Reins again' });
    await terminal.enter('More');
    await terminal.answers('echo: More');
    await terminal.quit();
    await world.restart();
    expect(await listed(world)).toMatchObject({ title: 'From Reins again' });
  });

  test('a terminal that is killed during a turn leaves one notice, also after a resume', async ({
    world,
  }) => {
    await world.start();
    const held = gate();
    const { child, exited } = inTerminal(
      world,
      engine,
      world.model.script('One', [held, say('Never')]),
    );
    await held.reached;
    await listing(world).toMatchObject({ status: 'working' });
    const session = await listed(world);
    child.kill('SIGKILL');
    await exited;
    const cutShort = [{ text: 'One' }, { topic: 'interrupted' }];
    await expect.poll(() => rowsOf(world, session)).toMatchObject(cutShort);

    await inTerminal(world, engine, 'Two', session.sessionId).exited;
    await expect
      .poll(() => rowsOf(world, session))
      .toMatchObject([...cutShort, { text: 'Two' }, { kind: 'assistant' }]);
  });

  test('/compact sent through Reins stands before its notice', async ({ world }) => {
    const session = await world.session(engine);
    for (const text of ['One', '/compact'])
      await world.cli('send', session.sessionId, text, '--wait');
    expect((await rowsOf(world, session)).slice(2)).toMatchObject([
      { text: '/compact' },
      { topic: 'compacted' },
    ]);
  });
});

test('a terminal session that begins with /model is titled by its first request', async ({
  world,
}) => {
  const lines = fixture('claude/pasted')
    .toString()
    .split(/(?<=\n)/)
    .filter((line) => !line.includes('aiTitle'));
  const request = lines.findIndex((line) => line.includes('pasted_content'));
  const { path } = install(world, 'claude', lines.slice(0, request).join(''));
  await world.start();
  await listing(world).toMatchObject({ title: '/model haiku' });
  appendFileSync(path, lines.slice(request).join(''));
  await listing(world).toMatchObject({ title: 'line one' });
});

test('a session in Reins that begins with /model is titled by its first request', async ({
  world,
}) => {
  const { sessionId } = await world.session('claude');
  for (const text of ['/model haiku', 'Fix the cart', 'Thanks'])
    await world.cli('send', sessionId, text, '--wait');
  expect(await listed(world)).toMatchObject({ title: 'Fix the cart' });
});

test('a terminal that waits for an approval needs the person, until they answer there', async ({
  world,
}) => {
  await world.start();
  const terminal = await InteractiveTerminal.open(world, 'claude');
  await terminal.enter(world.model.script('Pack it', [run('npm pack')]));
  await terminal.shows('Do you want to proceed?');
  await listing(world).toMatchObject({ status: 'waiting', inTerminal: true });
  expect((await world.cli('ls')).stdout).toContain('needs you, in a terminal');

  await terminal.press('Escape');
  await listing(world).toMatchObject({ status: 'idle' });
});

test('a Codex terminal needs the person while it waits for an approval, and not after', async ({
  world,
}) => {
  await world.start();
  const terminal = await InteractiveTerminal.openOnSharedServer(world);
  await terminal.enter(world.model.script('Wait', [run('sleep 25', { escalate: true })]));
  await terminal.shows('Would you like to run');
  await listing(world).toMatchObject({ status: 'waiting', inTerminal: true });

  await terminal.press('y');
  await listing(world).toMatchObject({ status: 'working' });
  await terminal.press('Escape');
  await listing(world).toMatchObject({ status: 'idle' });
});

test('a name that Codex makes up does not replace one given in Reins', async ({ world }) => {
  const { sessionId } = await world.session('codex');
  await world.cli('send', sessionId, 'Hello', '--wait');
  await world.call('session.organize', { sessionId, title: 'From Reins' });
  const terminal = await resumed(world, 'codex');
  await terminal.enter('More');
  await expect.poll(() => existsSync(join(world.env.CODEX_HOME, 'session_index.jsonl'))).toBe(true);
  await terminal.answers('echo: More');
  await world.restart();
  expect(await listed(world)).toMatchObject({ title: 'From Reins' });
});

test('a retry shows once, although it is seen live and in the transcript', async ({ world }) => {
  const session = await world.session('claude');
  const prompt = world.model.script('Go', [fail(529, 'server', { times: 2 }), say('Recovered.')]);
  await world.cli('send', session.sessionId, prompt, '--wait');
  expect(await rowsOf(world, session)).toMatchObject([
    { kind: 'user' },
    { kind: 'notice', text: expect.stringContaining('(529)') },
    { text: 'Recovered.' },
  ]);
});
