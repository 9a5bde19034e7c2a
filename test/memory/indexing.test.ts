import { once } from 'node:events';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect } from 'vitest';
import { eventually } from '../control/steps.ts';
import { indexed, transcript } from '../history/terminal.ts';
import { test } from '../upgrade/released.ts';
import { BIN, type World } from '../world.ts';

/** Leaves a long transcript half read, by quitting a build of Reins as it reads. */
async function quitWhileIndexing(world: World, bin: string) {
  await world.start({ bin });
  // Ending Codex takes a moment, in which the indexer can still write.
  const { stdout } = await world.run(bin, 'new', '--engine', 'codex');
  await world.run(bin, 'send', stdout.trim(), 'Hello', '--wait');
  transcript(world, 'claude').turn('The earliest words', 'Yes.').fill(6000);

  using db = new DatabaseSync(join(world.env.REINS_HOME, 'timeline.db'), { timeout: 10_000 });
  await eventually(() => db.prepare('SELECT 1 FROM rows LIMIT 1 OFFSET 100').get());
  world.daemon.kill('SIGTERM');
  await once(world.daemon, 'exit');
}

async function earliestHits(world: World) {
  await world.start();
  await indexed(world);
  return (await world.call('history.search', { text: 'earliest words' })).hits;
}

test('indexing that a quit cut short goes on', async ({ world }) => {
  await quitWhileIndexing(world, BIN);
  expect(await earliestHits(world)).toHaveLength(1);
});

test('a session that the released build left half indexed is finished', async ({
  world,
  released,
}) => {
  await quitWhileIndexing(world, released.bin);
  expect(await earliestHits(world)).toHaveLength(1);
});
