import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { test } from '../app/app.ts';
import { eventually, prompts } from '../control/steps.ts';
import { TestSession } from '../session.ts';
import { ENGINES, type World } from '../world.ts';
import { repository } from './repository.ts';

/** A set-up that counts its runs, waits for `release`, and fails unless the project is `fixed`. */
async function slowSetUp(world: World) {
  repository(world, { 'a.txt': 'a' });
  const path = (name: string) => join(world.home, name);
  const command = `echo >> ~/runs; until [ -e ~/go ]; do sleep 0.05; done; test -e ~/fixed`;
  await world.start();
  await world.call('project.setUp', { cwd: world.project, command });
  const runs = () => (existsSync(path('runs')) ? readFileSync(path('runs'), 'utf8').length : 0);
  return {
    runs,
    begun: (count = 1) => eventually(() => runs() === count),
    release: () => world.write('go', '', { root: world.home }),
    fix: () => world.write('fixed', '', { root: world.home }),
  };
}

const turns = ({ model }: World) => model.requests.filter(({ purpose }) => purpose === 'turn');

describe.for(ENGINES)('%s', (engine) => {
  test('a set-up that fails at once holds the message, until it is corrected and tried again', async ({
    world,
  }) => {
    repository(world, { 'a.txt': 'a' });
    await world.cli('worktree', 'setup', 'nmp ci');
    const sessionId = (await world.cli('new', '--engine', engine, '--worktree')).stdout.trim();
    await world.cli('wait', sessionId);

    const sent = await world.cli('send', sessionId, 'Begin', '--wait');
    expect(sent.stderr).toMatch(/set-up command failed.*The message is held/);
    expect(turns(world)).toEqual([]);

    await world.cli('worktree', 'setup', 'echo ready');
    await world.cli('retry', sessionId);
    expect((await world.cli('wait', sessionId)).stdout).toBe('idle\n');
    expect(await new TestSession(world, sessionId).story()).toEqual([
      'command (failed): nmp ci',
      'command: echo ready',
      'user: Begin',
      'assistant: echo: Begin',
    ]);
  });
});

test('Try again, Resume and Send now each run a failed set-up, and hold the message if it fails again', async ({
  world,
}) => {
  const setUp = await slowSetUp(world);
  const session = await world.session('codex', { worktree: true });
  const { queueId } = await session.send('Begin');
  setUp.release();
  await session.rest();

  for (const goOn of [
    () => session.call('session.retry'),
    () => session.call('outbox.resume'),
    () => world.call('outbox.sendNow', { queueId }),
  ]) {
    await goOn();
    expect(await session.rest()).toMatchObject({
      session: { status: 'failed' },
      outbox: [{ held: true }],
    });
  }
  expect([setUp.runs(), turns(world)]).toEqual([4, []]);

  setUp.fix();
  await session.call('session.retry');
  await session.rest();
  await session.turn('Next');
  expect([setUp.runs(), prompts(world)]).toEqual([5, ['Begin', 'Next']]);
});

test('Try again with no message waiting runs the set-up, and tells the agent nothing', async ({
  world,
}) => {
  const setUp = await slowSetUp(world);
  setUp.release();
  const session = await world.session('codex', { worktree: true });
  await session.rest();
  setUp.fix();
  await session.call('session.retry');
  expect((await session.rest()).session.status).toBe('idle');
  expect([setUp.runs(), turns(world)]).toEqual([2, []]);
});

test.for(['Stop', 'quit', 'crash'])(
  'a set-up that is cut short by %s runs again before the agent',
  async (how, { world }) => {
    const setUp = await slowSetUp(world);
    const session = await world.session('codex', { worktree: true });
    await session.send('Begin');
    await setUp.begun();
    if (how === 'Stop') {
      await session.call('session.stop');
      await session.rest();
      await session.call('outbox.resume');
    } else await world.restart(how === 'crash' ? 'SIGKILL' : undefined);

    await setUp.begun(2);
    expect(turns(world)).toEqual([]);
    setUp.fix();
    setUp.release();
    await session.rest();
    expect(prompts(world)).toEqual(['Begin']);
  },
);

test('a hand-off does not get around a failed set-up', async ({ world }) => {
  const setUp = await slowSetUp(world);
  const session = await world.session('codex', { worktree: true });
  await session.send('Begin');
  setUp.release();
  await session.rest();

  const wanted = { engine: 'claude', operationId: crypto.randomUUID() };
  const taken = new TestSession(world, (await session.call('session.handOff', wanted)).sessionId);
  expect((await taken.rest()).session.problem).toMatchObject({ code: 'set-up' });
  expect(turns(world)).toEqual([]);
});

test('a set-up that a fork has got through no longer holds new messages of the original', async ({
  world,
}) => {
  const setUp = await slowSetUp(world);
  setUp.release();
  const session = await world.session('codex', { worktree: true });
  await session.rest();
  const { sessionId } = await session.call('session.fork', { operationId: crypto.randomUUID() });
  setUp.fix();
  await new TestSession(world, sessionId).turn('From the fork');

  await session.send('Begin');
  expect((await session.rest()).outbox).toEqual([]);
  expect([setUp.runs(), prompts(world)]).toEqual([2, ['Begin']]);
});

test('a fork waits for the set-up that is running in its worktree', async ({ world }) => {
  const setUp = await slowSetUp(world);
  const session = await world.session('codex', { worktree: true });
  await setUp.begun();
  const { sessionId } = await session.call('session.fork', { operationId: crypto.randomUUID() });
  const fork = new TestSession(world, sessionId);
  await fork.send('From the fork');
  expect((await fork.call('session.detail')).outbox).toMatchObject([{ state: 'stored' }]);

  setUp.fix();
  setUp.release();
  await fork.rest();
  expect([setUp.runs(), prompts(world)]).toEqual([1, ['From the fork']]);
});

test('in the app, a failed set-up can be corrected where it failed', async ({ app, world }) => {
  repository(world, { 'a.txt': 'a' });
  const { page } = app;
  await app.openNew();
  await page.getByLabel('In its own git worktree').check();
  await page.getByLabel('Set-up command').fill('nmp ci');
  await app.send('Begin');
  await app.queue.getByText('1 message on hold').waitFor();

  const problem = page.getByRole('region', { name: 'Problem' });
  await problem.getByLabel('Set-up command').fill('echo ready');
  await problem.getByRole('button', { name: 'Try again' }).click();
  await app.answered('echo: Begin');
  await app.row('command').getByText('echo ready').waitFor();
});
