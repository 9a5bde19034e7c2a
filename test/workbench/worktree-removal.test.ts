import { existsSync, globSync, readFileSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { gate, run, say } from '../../scripted/model.ts';
import { test } from '../app/app.ts';
import { eventually } from '../control/steps.ts';
import { HAS_PROC } from '../crash/processes.ts';
import { TestSession } from '../session.ts';
import type { World } from '../world.ts';
import { repository } from './repository.ts';

/** A program that runs until it is ended, or until the test's world is deleted. */
function endless(world: World, name: string) {
  const script = world.write(name, `while [ -e "$0" ]; do sleep 0.2; done\n`, { root: world.home });
  const commandOf = (path: string) => {
    try {
      return readFileSync(path, 'utf8');
    } catch {
      return '';
    }
  };
  const isRunning = () =>
    globSync('/proc/[0-9]*/cmdline').some((path) => commandOf(path) === `sh\0${script}\0`);
  return { command: `sh ${script}`, isRunning, started: () => eventually(isRunning) };
}

async function worktreeSession(world: World, setUp = '') {
  repository(world, { 'a.txt': 'a' });
  await world.start();
  await world.call('project.setUp', { cwd: world.project, command: setUp });
  const session = await world.session('codex', { worktree: true, level: 'never-ask' });
  const { cwd } = (await session.turn('Begin')).session;
  return { session, cwd };
}

async function typeInto(world: World, session: TestSession, line: string) {
  const { terminalId } = await session.call('terminal.open', { columns: 80, rows: 24 });
  await world.call('terminal.write', { terminalId, text: `${line}\r` });
}

async function forkOf(world: World, session: TestSession) {
  const { sessionId } = await session.call('session.fork', { operationId: crypto.randomUUID() });
  return new TestSession(world, sessionId);
}

describe.skipIf(!HAS_PROC)('removing a worktree (needs /proc)', () => {
  test('the dialog names the fork and the program, the program ends, and the menu item goes', async ({
    app,
    world,
  }) => {
    const { session, cwd } = await worktreeSession(world);
    const fork = await forkOf(world, session);
    const server = endless(world, 'server');
    await typeInto(world, session, server.command);
    await server.started();

    const { page } = app;
    const press = (name: string) => page.getByRole('button', { name, exact: true }).click();
    await app.open({ path: `/session/${session.sessionId}` });
    await press('More');
    await press('Remove worktree');
    const dialog = page.getByRole('dialog');
    await dialog.getByText('Begin (fork)').waitFor();
    await dialog.getByText(server.command).waitFor();
    await press('Remove');
    await dialog.waitFor({ state: 'detached' });
    expect([existsSync(cwd), server.isRunning()]).toEqual([false, false]);

    for (const { sessionId } of [session, fork]) {
      await app.open({ path: `/session/${sessionId}` });
      await page.getByText('worktree was removed').waitFor();
      await press('More');
      await page.getByRole('button', { name: 'Delete', exact: true }).waitFor();
      expect(await page.getByRole('button', { name: 'Remove worktree' }).count()).toBe(0);
    }
  });

  test('the command line names and ends all that was left running there, and nothing else', async ({
    world,
  }) => {
    const [ofSetUp, detached, elsewhere] = ['of-set-up', 'detached', 'elsewhere'].map((name) =>
      endless(world, name),
    );
    const { session, cwd } = await worktreeSession(world, `${ofSetUp.command} > /dev/null 2>&1 &`);
    await forkOf(world, session);
    await typeInto(world, session, `cd /; setsid ${detached.command} > /dev/null 2>&1 &`);
    await typeInto(world, await world.session('codex'), elsewhere.command);
    await Promise.all([ofSetUp, detached, elsewhere].map(({ started }) => started()));

    const preview = await world.cli('worktree', 'remove', session.sessionId, '--preview');
    for (const name of ['Begin (fork)', ofSetUp.command, detached.command])
      expect(preview.stdout).toContain(name);
    expect([existsSync(cwd), preview.stdout.includes(elsewhere.command)]).toEqual([true, false]);

    const removed = await world.cli('worktree', 'remove', session.sessionId);
    expect(removed.stdout).toContain('Begin (fork)');
    expect([
      existsSync(cwd),
      ...[ofSetUp, detached, elsewhere].map(({ isRunning }) => isRunning()),
    ]).toEqual([false, false, false, true]);
  });

  test('it is refused, with every program left running, if the worktree is not as it was shown', async ({
    world,
  }) => {
    const { session, cwd } = await worktreeSession(world);
    const shown = await session.call('worktree.preview');
    const server = endless(world, 'server');
    await typeInto(world, session, server.command);
    await server.started();
    await expect(session.call('worktree.remove', { digest: shown.digest })).rejects.toThrow(
      'has changed',
    );

    world.write('new.txt', 'work', { root: cwd });
    await expect(session.call('worktree.remove')).rejects.toThrow('uncommitted work');
    expect(server.isRunning()).toBe(true);
  });

  test.for([
    { kind: 'is locked', setUp: 'git worktree lock .' },
    {
      kind: 'holds submodules',
      setUp: `git -c protocol.file.allow=always submodule add "$REINS_PROJECT" inner && git commit -m Inner`,
    },
  ])('one that $kind is refused before any program ends', async ({ kind, setUp }, { world }) => {
    const { session } = await worktreeSession(world, setUp);
    const server = endless(world, 'server');
    await typeInto(world, session, server.command);
    await server.started();

    const refusal = await session.call('worktree.remove').catch((error) => error.message);
    expect([server.isRunning(), refusal]).toEqual([true, expect.stringContaining(kind)]);
    await expect(session.call('worktree.preview')).rejects.toThrow(kind);
  });

  test('a fork that is working is named, and keeps the worktree', async ({ world }) => {
    const { session, cwd } = await worktreeSession(world);
    const [fork, held] = [await forkOf(world, session), gate()];
    await fork.send(world.model.script('Work', [held, say('Done.')]));
    await held.reached;
    await expect(session.call('worktree.remove')).rejects.toThrow('“Begin (fork)” is running');
    expect(existsSync(cwd)).toBe(true);
    held.open();
  });

  test('a program that the agent left behind ends too', async ({ world }) => {
    const { session } = await worktreeSession(world);
    const server = endless(world, 'server');
    await session.turn(
      world.model.script('Serve', [run(`setsid -f ${server.command} > /dev/null 2>&1`)]),
    );
    await server.started();
    const { programs } = await session.call('worktree.remove');
    expect([programs, server.isRunning()]).toEqual([[server.command], false]);
  });
});
