/** Uses the app without a pause, and watches for growth. Usage: `leaks.ts [MINUTES]`. */
import { readdirSync } from 'node:fs';
import { withChromium } from '../scripted/browser.ts';
import { run, say, write } from '../scripted/model.ts';
import { App } from '../test/app/bare-app.ts';
import { ENGINES } from '../test/bare-world.ts';
import { heapOf, inWorld, memoryOf, prose, report } from './figures.ts';

const minutes = Number(process.argv[2] ?? 60);
const REPORTS = 6;
const TURNS_PER_SESSION = 10;

await inWorld((world) =>
  withChromium(async (browser) => {
    const app = new App(await browser.newPage({ viewport: { width: 1440, height: 900 } }), world);
    let turns = 0;

    async function turn(): Promise<void> {
      const name = `Turn ${++turns}.`;
      const answer = say(`${prose(2000)}\n\nEnd of ${name}`, { gapMs: 20 });
      await app.send(
        world.model.script(name, [run('seq 1 2000')], [write(`${turns}.txt`, name)], [answer]),
      );
      await app.answered(`End of ${name}`);
      await app.row('command').getByRole('link').last().click();
      await app.panel.getByRole('region', { name: 'Output' }).waitFor();
      await app.page.goBack();
    }

    async function session(engine: string): Promise<void> {
      await app.page.getByRole('link', { name: 'New session', exact: true }).click();
      await app.page.getByLabel('Engine').selectOption(engine);
      for (let left = TURNS_PER_SESSION; left > 0; left--) await turn();
    }

    await app.openSession();
    const start = Date.now();
    for (let part = 1; part <= REPORTS; part++) {
      const minute = (minutes * part) / REPORTS;
      while (Date.now() < start + minute * 60_000)
        for (const engine of ENGINES) await session(engine);
      await report(`after ${minute} minutes and ${turns} turns`, 1, async () => ({
        'daemon memory (MiB)': memoryOf(world.daemon?.pid, 'VmRSS'),
        'its open files': readdirSync(`/proc/${world.daemon?.pid}/fd`).length,
        'page heap (MiB)': await heapOf(app.page),
      }));
    }
  }),
);
