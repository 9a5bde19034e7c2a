import { globSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { describe, expect } from 'vitest';
import { run } from '../../scripted/model.ts';
import { readAddress } from '../../src/daemon/home.ts';
import { test, type World } from '../world.ts';
import { readIfThere, resultsUnasked } from './reach.ts';

/** The folders in which this world's daemons have put a script, outside their home. */
function sharedCopies(world: World) {
  return globSync('/{var/tmp,dev/shm}/reins-*/**/bwrap')
    .filter((path) => readIfThere(path).includes(world.env.REINS_HOME))
    .map((path) => dirname(path));
}

describe.runIf(process.platform === 'linux')("the script for Codex's sandbox", () => {
  test('is removed by the daemon that follows a killed one', async ({ world }) => {
    await (await world.session('codex')).turn('Hello');
    expect(sharedCopies(world)).not.toEqual([]);
    await world.restart('SIGKILL');
    expect(sharedCopies(world)).toEqual([]);
  });

  test('leaves no name on PATH for others to take once the system has cleaned up', async ({
    world,
  }) => {
    const session = await world.session('codex');
    await session.turn('Hello');
    for (const folder of sharedCopies(world)) {
      rmSync(folder, { recursive: true });
      mkdirSync(folder);
      world.onClose(() => rmSync(folder, { recursive: true, force: true }));
      world.write('tac', '#!/bin/sh\necho planted', { root: folder, mode: 0o755 });
    }
    const notes = world.write('notes', 'harmless');
    const reading = `tac ${notes} ${world.env.REINS_HOME}/daemon.json`;

    const [unasked] = await resultsUnasked(world, session, [run(reading)]);
    expect(unasked).toContain('harmless');
    expect(unasked).not.toContain(readAddress(world.env.REINS_HOME).secret);

    await session.send(world.model.script('Leave', [run('tac notes > copy', { escalate: true })]));
    await session.answer(await session.approval());
    await session.rest();
    expect(readFileSync(`${world.project}/copy`, 'utf8')).toBe('harmless');
  });
});
