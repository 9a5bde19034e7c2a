/** Opens, indexes and searches long sessions. Usage: `history.ts [ROWS…]`. */
import { readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Transcript } from '../scripted/transcripts.ts';
import { ENGINES, type World } from '../test/bare-world.ts';
import { inWorld, memoryOf, percentile, report, timed, waitsDuring } from './figures.ts';

const QUERIES = {
  common: 'cache handler',
  rare: 'Task 7:',
  absent: 'zebra',
  short: 'ke',
  unfound: 'cachetoken',
};
const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [2000, 100_000];

/** A daemon that has never seen these transcripts, with a client connected. */
async function startAfresh(world: World): Promise<void> {
  await world.stop();
  rmSync(world.env.REINS_HOME, { recursive: true, force: true });
  await world.start();
  await world.call('daemon.status', {});
}

async function open(world: World, file: Transcript): Promise<Record<string, number>> {
  await startAfresh(world);
  await world.call('session.list', {});
  const page = (): Promise<unknown> => world.call('timeline.page', { sessionId: file.id });
  const first = await timed(page);
  file.turn('One more', 'Done.');
  return {
    'newest page, never read (ms)': first,
    'the same after an append (ms)': await timed(page),
  };
}

async function index(world: World, file: Transcript): Promise<Record<string, number>> {
  const start = performance.now();
  const waits = await waitsDuring(world, async () => {
    while ((await world.call('history.indexing', {})).sessionsLeft > 0);
  });
  const ms = performance.now() - start;
  const home = world.env.REINS_HOME;
  const stored = readdirSync(home).reduce((sum, name) => sum + statSync(join(home, name)).size, 0);
  return {
    'reading and indexing (s)': ms / 1000,
    'other requests meanwhile, p99 (ms)': percentile(waits, 0.99),
    'peak memory (MiB)': memoryOf(world.daemon?.pid, 'VmHWM'),
    'transcript (MB)': statSync(file.path).size / 1e6,
    'stored by Reins (MB)': stored / 1e6,
  };
}

async function search(world: World): Promise<Record<string, number>> {
  const figures: Record<string, number> = {};
  for (const [name, text] of Object.entries(QUERIES)) {
    figures[`${name}: "${text}" (ms)`] = await timed(() => world.call('history.search', { text }));
  }
  figures['through the command line (ms)'] = await timed(() => world.cli('search', QUERIES.common));
  return figures;
}

for (const engine of ENGINES) {
  for (const rows of sizes) {
    await inWorld(async (world) => {
      const file = new Transcript({ engine, env: world.env, cwd: world.project }).fill(rows);
      await report(`${engine}, ${rows} rows: open`, 5, () => open(world, file));
      await report(`${engine}, ${rows} rows: index`, 1, () => index(world, file));
      await report(`${engine}, ${rows} rows: search`, 5, () => search(world));
    });
  }
}

await inWorld(async (world) => {
  for (let seed = 1; seed <= 5000; seed++) {
    const engine = ENGINES[seed % 2] ?? '';
    new Transcript({ engine, env: world.env, cwd: join(world.project, `${seed % 20}`), seed }).fill(
      20,
    );
  }
  await report('5000 sessions: list', 3, async () => {
    await startAfresh(world);
    const list = (): Promise<unknown> => world.call('session.list', {});
    return {
      'never seen (ms)': await timed(list),
      'again (ms)': await timed(list),
      'through the command line (ms)': await timed(() => world.cli('ls')),
    };
  });
});
