import { execFileSync } from 'node:child_process';
import { describe, expect } from 'vitest';
import { gate, say } from '../../scripted/model.ts';
import { HAS_PROC, treeOf } from '../crash/processes.ts';
import { wrapEngine } from '../crash/tap.ts';
import { ENGINES, test } from '../world.ts';
import { eventually, heldCommand } from './steps.ts';

describe.runIf(HAS_PROC).for(ENGINES)('%s', (engine) => {
  test('an engine that ignores Stop is idle by a deadline, its command ends, and others run on', async ({
    world,
  }) => {
    wrapEngine(
      world,
      engine,
      `grep --line-buffered -vE '(turn/|"subtype":")interrupt"' | "$engine" "$@"`,
    );
    const [command, later] = [heldCommand(world, 'deaf'), gate()];
    const [session, other] = [await world.session(engine), await world.session(engine)];
    await other.send(world.model.script('Talk', [say(['Still', later, ' here'])]));
    await session.send(world.model.script('Work', [command.step]));
    await Promise.all([command.begun(), later.reached]);

    expect((await session.call('session.stop')).status).toBe('stopping');
    await session.rest();
    await eventually(() => !treeOf(world.daemon.pid).some(({ args }) => args.includes('deaf.sh')));
    later.open();
    await other.rest();
    expect((await session.rows()).filter(({ status }) => status === 'running')).toEqual([]);
    expect(await other.story()).toEqual(['user: Talk', 'assistant: Still here']);
  });

  test('a message that the disk has no room for gets no receipt, and runs once later', async ({
    world,
  }) => {
    const session = await world.session(engine);
    const limitFiles = (size: string) =>
      execFileSync('prlimit', [`--pid=${world.daemon?.pid}`, `--fsize=${size}:`]);
    const operationId = crypto.randomUUID();
    limitFiles('1');
    await expect(session.send('Hello', { operationId })).rejects.toMatchObject({
      code: 'storage',
      message: expect.stringContaining('Check that the disk has room'),
    });

    limitFiles('unlimited');
    await session.send('Hello', { operationId });
    await session.rest();
    expect(await session.story()).toEqual(['user: Hello', 'assistant: echo: Hello']);
  });
});
