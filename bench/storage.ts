/** Upgrades, checks, backs up, repairs and empties a home. Usage: `storage.ts [ROWS…]`. */
import { closeSync, openSync, statSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Transcript } from '../scripted/transcripts.ts';
import type { World } from '../test/bare-world.ts';
import { buildRelease } from '../test/upgrade/released-build.ts';
import { inWorld, report, timed, waitsDuring } from './figures.ts';

const PAGE_BYTES = 4096;
const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [2000, 100_000];
const release = await buildRelease();
if (!release) throw new Error('This needs the whole history. Run: git fetch --unshallow');

async function indexWithRelease(world: World, bin: string): Promise<void> {
  const isIndexed = async (): Promise<boolean> =>
    (await world.run(bin, 'call', 'history.indexing', '--json')).json[0].sessionsLeft === 0;
  while (!(await isIndexed())) await sleep(500);
  await world.run(bin, 'quit');
}

async function indexed(world: World): Promise<void> {
  while ((await world.call('history.indexing', {})).sessionsLeft > 0);
}

function zeroMiddlePage(path: string): void {
  const file = openSync(path, 'r+');
  const offset = Math.floor(statSync(path).size / PAGE_BYTES / 2) * PAGE_BYTES;
  writeSync(file, Buffer.alloc(PAGE_BYTES), 0, PAGE_BYTES, offset);
  closeSync(file);
}

/** How long `work` takes, and the longest that another request waits meanwhile. */
async function measured(world: World, name: string, work: () => Promise<unknown>) {
  let ms = 0;
  const waits = await waitsDuring(world, async () => (ms = await timed(work)));
  return { [`${name} (ms)`]: ms, [`${name}: slowest other call (ms)`]: Math.max(...waits) };
}

for (const rows of sizes) {
  await report(`A session of ${rows} rows`, 1, () =>
    inWorld(async (world) => {
      const { id } = new Transcript({ engine: 'claude', env: world.env, cwd: world.project }).fill(
        rows,
      );
      const timeline = join(world.env.REINS_HOME, 'timeline.db');
      const megabytes = (): number => statSync(timeline).size / 1e6;
      await indexWithRelease(world, release);
      const figures = {
        'timeline.db (MB)': megabytes(),
        'first start after the upgrade (ms)': await timed(() => world.start()),
        ...(await measured(world, 'reading again', () => indexed(world))),
        ...(await measured(world, 'reins doctor', () => world.cli('doctor'))),
        ...(await measured(world, 'reins backup', () => world.cli('backup'))),
      };
      await world.stop();
      zeroMiddlePage(timeline);
      const repairMs = await timed(() => world.cli('repair', '--yes'));
      await world.start();
      await indexed(world);
      return {
        ...figures,
        'reins repair (ms)': repairMs,
        ...(await measured(world, 'reins delete', () => world.cli('delete', id))),
        ...(await measured(world, 'giving space back', async () => {
          while (megabytes() > figures['timeline.db (MB)'] / 10) await sleep(20);
        })),
      };
    }),
  );
}
