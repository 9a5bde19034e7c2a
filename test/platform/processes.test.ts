import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { endOwnedBy, spawnOwned, withoutMark } from '../../src/platform/processes.ts';
import { bareEnvironment, isRunning, onWindows, printedPid, scriptUsing } from './sandbox.ts';

const STAY = 'setInterval(() => {}, 1000);';
const READY = `console.log(String(process.pid)); ${STAY}`;
const STUBBORN = `process.on('SIGTERM', () => {}); ${READY}`;

/** A script that starts another in a session of its own and does not wait for it. */
function starting(script: string, env = 'process.env') {
  return `process.getBuiltinModule('child_process').spawn(
    process.execPath, ['-e', ${JSON.stringify(script)}],
    { detached: true, stdio: 'inherit', env: ${env} }).unref();`;
}

function run(script: string, owner: string = randomUUID()) {
  return spawnOwned(owner, process.execPath, ['-e', script], { env: bareEnvironment() });
}

test('reports the exit code', async () => {
  expect(await run('process.exit(3)').exited).toEqual({ code: 3, signal: null });
});

test('reports a missing program, which can still be ended', async () => {
  const owned = spawnOwned(randomUUID(), 'no-such-program', [], { env: bareEnvironment() });
  await owned.end();
  expect((await owned.exited).error).toMatchObject({ code: 'ENOENT' });
});

test('never goes through a shell', async () => {
  const args = ['-e', 'process.exit(process.argv[1].length)', 'a & $b'];
  const options = { env: bareEnvironment(), shell: true };
  expect((await spawnOwned(randomUUID(), process.execPath, args, options).exited).code).toBe(6);
});

test("ends a child and its descendants, and not the owner's other child", async () => {
  const owner = randomUUID();
  const [ended, other] = [run(starting(READY) + STAY, owner), run(READY, owner)];
  const pids = await Promise.all([printedPid(ended.child), printedPid(other.child)]);
  await ended.end();
  expect([ended.child.pid!, ...pids].map(isRunning)).toEqual([false, false, true]);
});

test('withoutMark drops the mark and nothing else', () => {
  expect(withoutMark({ REINS_OWNER: 'a/b', PATH: '/bin' })).toStrictEqual({ PATH: '/bin' });
});

describe.skipIf(onWindows)('with signals and marks', () => {
  test('lets a child clean up', async () => {
    const owned = run(`process.on('SIGTERM', () => process.exit(7)); ${READY}`);
    await printedPid(owned.child);
    await owned.end();
    expect((await owned.exited).code).toBe(7);
  });

  test('ends an orphaned grandchild in a session of its own', async () => {
    const owned = run(starting(READY));
    const orphan = await printedPid(owned.child);
    await owned.exited;
    await owned.end();
    expect(isRunning(orphan)).toBe(false);
  });

  test('ends a grandchild that cleared its environment and ignores SIGTERM', async () => {
    const owned = run(starting(STUBBORN, '{}') + STAY);
    const grandchild = await printedPid(owned.child);
    await owned.end();
    expect(isRunning(grandchild)).toBe(false);
  });

  test("ends all of one owner's processes and no one else's", async () => {
    const owner = randomUUID();
    const children = [
      run(starting(READY), owner).child,
      run(READY, owner).child,
      run(READY, `${owner}0`).child,
      spawn(process.execPath, ['-e', READY], { env: bareEnvironment() }),
    ];
    const pids = await Promise.all(children.map(printedPid));
    await endOwnedBy(owner);
    expect(pids.map(isRunning)).toEqual([false, false, true, true]);
  });

  test('a process ends the others that carry its mark, and lives on', async () => {
    const script = `${starting(READY)} process.stdin.on('end', platform.endOwnMark).resume();`;
    const host = spawnOwned(randomUUID(), process.execPath, scriptUsing('processes', script), {
      env: bareEnvironment(),
    });
    const engine = await printedPid(host.child);
    host.child.stdin!.end();
    expect(await host.exited).toEqual({ code: 0, signal: null });
    expect(isRunning(engine)).toBe(false);
  });
});
