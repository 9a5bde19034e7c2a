// Recovery sends again what the transcript lacks. That is safe only if such a message did nothing.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { gate, run } from '../../scripted/model.ts';
import { ENGINES, test } from '../world.ts';
import { allowCommands } from './commands.ts';
import { Tap } from './tap.ts';
import { idsIn, recordsIn, transcriptFiles } from './transcripts.ts';

describe.skipIf(process.platform === 'win32').for(ENGINES)('%s (needs /bin/sh)', (engine) => {
  test('a steer is on disk before its first command, and its row before that one', async ({
    world,
  }) => {
    allowCommands(world);
    const tap = await Tap.insert(world, engine);
    const session = await world.session(engine);
    let pause = gate();
    await session.send(world.model.script('Begin', [pause, run('pwd')]));

    // Several, because Claude writes on a timer, and one steer could be lucky.
    const steers = ['one', 'two', 'three', 'four', 'five'];
    const ids = steers.map(() => crypto.randomUUID());
    for (const [index, steer] of steers.entries()) {
      await pause.reached;
      const next = gate();
      const snapshot = run(`cat '${transcriptFiles(world)[0]}' > ${steer}`);
      world.model.script(steer, [snapshot], [next, run('pwd')]);
      await session.send(steer, { operationId: ids[index] });
      await expect.poll(() => tap.hasAcknowledged(ids[index])).toBe(true);
      pause.open();
      pause = next;
    }
    await pause.reached;
    pause.open();
    await session.rest();

    const snapshotOf = (steer: string) => readFileSync(join(world.project, steer), 'utf8');
    const unrecorded = steers.filter(
      (steer, index) => !recordsIn(snapshotOf(steer)).flatMap(idsIn).includes(ids[index]),
    );
    expect.soft(unrecorded).toEqual([]);
    const story = (await session.story()).filter((line) => /^(user|command: cat)/.test(line));
    expect(story.slice(1).map((line) => line.replace(/cat .* > /, ''))).toEqual(
      steers.flatMap((steer) => [`user: ${steer}`, `command: ${steer}`]),
    );
  });
});
