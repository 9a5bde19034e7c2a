/** Many sessions that stream at once, and a command that prints without end, with the app open. */
import { setTimeout as sleep } from 'node:timers/promises';
import { withChromium } from '../scripted/browser.ts';
import { gate, run, say } from '../scripted/model.ts';
import { App } from '../test/app/bare-app.ts';
import { ENGINES, type World } from '../test/bare-world.ts';
import {
  inWorld,
  longestTask,
  memoryOf,
  percentile,
  prose,
  report,
  timed,
  waitsDuring,
} from './figures.ts';

/** Each answers with 20 kB in about ten seconds. The app shows the last. */
async function stream(world: World, app: App, count: number): Promise<Record<string, number>> {
  const sessions = [];
  for (let i = 1; i < count; i++) sessions.push(await world.session(ENGINES[i % 2] ?? ''));
  sessions.push(await app.openSession());
  const streams = sessions.map((session) => ({ session, start: gate(), end: gate() }));
  for (const { session, start, end } of streams) {
    const answer = say([prose(20_000), end, 'The end.'], { gapMs: 5 });
    await session.send(world.model.script(crypto.randomUUID(), [start, answer]));
    await start.reached;
  }
  await longestTask(app.page);
  const delays: number[] = [];
  const waits = await waitsDuring(world, () =>
    Promise.all(
      streams.map(async ({ session, start, end }) => {
        start.open();
        await end.reached;
        end.open();
        delays.push(
          await timed(() =>
            session.row((row) => row.kind === 'assistant' && row.status === 'done'),
          ),
        );
      }),
    ),
  );
  return {
    'last piece until the row settles, slowest (ms)': Math.max(...delays),
    'other requests meanwhile, p99 (ms)': percentile(waits, 0.99),
    'longest task in the page (ms)': await longestTask(app.page),
    'peak memory (MiB)': memoryOf(world.daemon?.pid, 'VmHWM'),
  };
}

async function flood(
  world: World,
  app: App,
  engine: string,
  megabytes: number,
): Promise<Record<string, number>> {
  const session = await app.openSession({ engine });
  void session.approval().then((approval) => session.answer(approval));
  const command = `yes 'One line of a log that has far too many' | head -c ${megabytes}000000`;
  await longestTask(app.page);
  const waits = await waitsDuring(world, async () => {
    await session.turn(world.model.script('Print', [run(command)], [say('Printed.')]));
    await sleep(3000);
  });
  return {
    'other requests meanwhile, slowest (ms)': Math.max(...waits),
    'click until the output shows (ms)': await timed(async () => {
      await app.row('command').getByRole('link').click();
      await app.panel
        .getByRole('region', { name: 'Output' })
        .getByText('One line')
        .first()
        .waitFor();
    }),
    'longest task in the page (ms)': await longestTask(app.page),
    'peak memory (MiB)': memoryOf(world.daemon?.pid, 'VmHWM'),
  };
}

await withChromium(async (browser) => {
  const measure = (
    title: string,
    work: (world: World, app: App) => Promise<Record<string, number>>,
  ): Promise<void> =>
    report(title, 3, () =>
      inWorld(async (world) => {
        await using page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
        return await work(world, new App(page, world));
      }),
    );
  for (const count of [2, 20])
    await measure(`${count} sessions stream`, (world, app) => stream(world, app, count));
  for (const engine of ENGINES) {
    for (const megabytes of [10, 100])
      await measure(`${engine}: a command prints ${megabytes} MB`, (world, app) =>
        flood(world, app, engine, megabytes),
      );
  }
});
