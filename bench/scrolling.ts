/** Scrolls a long session from its end to its start, in Chromium. Usage: `scrolling.ts [ROWS]`. */
import { withChromium } from '../scripted/browser.ts';
import { Transcript } from '../scripted/transcripts.ts';
import { heapOf, inWorld, longestTask, report } from './figures.ts';

const rows = Number(process.argv[2] ?? 20_000);

await inWorld((world) =>
  withChromium(async (browser) => {
    const file = new Transcript({ engine: 'claude', env: world.env, cwd: world.project }).fill(
      rows,
    );
    const url = new URL(await world.start());
    url.pathname = `/session/${file.id}`;
    const page = await browser.newPage();
    const timeline = page.getByRole('region', { name: 'Conversation' });

    await page.goto(url.href);
    await report(`${rows} rows: scroll to the start`, 1, async () => {
      await timeline.getByText(`Task ${rows / 10}:`).waitFor();
      const heaps = [await heapOf(page)];
      await longestTask(page);
      for (let step = 1; !(await timeline.getByText('Task 1:').count()); step++) {
        await timeline.evaluate((element) => element.scrollTo(0, 0));
        // A person's hand rests now and then.
        await page.waitForTimeout(step % 10 ? 20 : 250);
        if (step % 50 === 0) heaps.push(await heapOf(page));
      }
      return {
        'heap at first (MiB)': heaps[0] ?? NaN,
        'heap at most (MiB)': Math.max(...heaps),
        'heap at the start (MiB)': await heapOf(page),
        'longest task (ms)': await longestTask(page),
      };
    });
  }),
);
