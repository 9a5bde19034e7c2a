import { existsSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { expect } from 'vitest';
import { indexed, transcript } from '../history/terminal.ts';
import { test } from './app.ts';

test('a search leads to a row far back, from where both ways can be scrolled', async ({
  app,
  world,
}) => {
  const { page, timeline } = app;
  const file = transcript(world, 'claude').fill(300).turn('Where is the zebra?', 'In the 数据库.');
  file.fill(1000).turn('The last question', 'The last answer.');
  transcript(world, 'codex').turn('Another zebra', 'Elsewhere.');
  await app.open();
  await indexed(world);

  await page.keyboard.press('Control+k');
  const [box, results] = [
    page.getByRole('combobox', { name: 'Search' }),
    page.getByRole('listbox'),
  ];
  await box.fill('ZEBRA');
  await expect.poll(() => results.locator('mark').count()).toBe(2);
  await page.getByRole('dialog').getByLabel('Engine').selectOption('claude');
  await expect.poll(() => results.locator('mark').count()).toBe(1);
  await box.press('Enter');
  await app.inView(timeline.locator('[data-sought]').getByText('Where is the zebra?'));
  await app.inView(timeline.getByText('In the 数据库.'));

  const scrollUntil = (step: number, wanted: string) =>
    expect
      .poll(
        async () => {
          await timeline.evaluate((element, by) => element.scrollBy(0, by), step);
          return timeline.getByText(wanted).count();
        },
        { interval: 250 },
      )
      .toBe(1);
  await scrollUntil(-1e6, 'Task 1:');
  await scrollUntil(1e6, 'The last answer.');
  await expect.poll(() => timeline.getByText('Loading later messages').count()).toBe(0);

  await page.keyboard.press('Control+f');
  await box.fill('数据');
  await results.getByText('Answer').click();
  await app.inView(timeline.locator('[data-sought]').getByText('In the 数据库.'));
  await page.getByRole('button', { name: 'Go to the newest row' }).click();
  await app.inView(timeline.getByText('The last answer.'));
});

test('a hit in output opens that output, also after a reload', async ({ app, world }) => {
  const file = transcript(world, 'codex').add(
    { kind: 'user', text: 'Look' },
    { kind: 'command', command: 'cat log', output: 'a parseWidget failure\n' },
    { kind: 'assistant', text: 'Seen.' },
  );
  file.fill(3000);
  await app.open();
  await indexed(world);
  await app.page.getByRole('button', { name: 'Search' }).click();
  await app.page.getByRole('combobox', { name: 'Search' }).fill('ewidg');
  await app.page.getByRole('option', { name: 'parseWidget' }).click();
  await app.panel.getByText('a parseWidget failure').waitFor();
  await app.page.reload();
  await app.panel.getByText('a parseWidget failure').waitFor();
});

test('scrolling far back lets go of the rows left behind, and the row being read stays', async ({
  app,
  world,
}) => {
  const { timeline } = app;
  const file = transcript(world, 'claude');
  for (let turn = 1; turn <= 1500; turn++) file.turn(`Question ${turn}`, `Answer ${turn}.`);
  await app.open({ path: `/session/${file.id}` });
  await app.inView(timeline.getByText('Answer 1500.'));
  const heightNow = () => timeline.evaluate((element) => element.scrollHeight);

  await expect
    .poll(
      async () => {
        await timeline.evaluate((element) => element.scrollTo(0, 0));
        return timeline.getByText('Question 1', { exact: true }).count();
      },
      { interval: 250 },
    )
    .toBe(1);
  // All 3,000 rows would take about 170,000 pixels.
  await expect.poll(heightNow).toBeLessThan(50_000);
  await app.inView(timeline.getByText('Question 1', { exact: true }));

  await app.send(world.model.script('Back to work', []));
  await app.inView(timeline.getByText('Back to work'));
});

test('a session is renamed, pinned, exported, archived, marked and deleted from its menu', async ({
  app,
  world,
}) => {
  const { page } = app;
  const file = transcript(world, 'codex').turn('Tidy up', 'Tidied.');
  await app.open({ path: `/session/${file.id}` });
  const list = page.getByRole('navigation');
  async function choose(name: string) {
    await page.getByRole('button', { name: 'More' }).click();
    await page.getByRole('button', { name, exact: true }).click();
  }

  await choose('Rename');
  await page.getByLabel('Title').fill('Spring cleaning');
  await page.keyboard.press('Enter');
  await choose('Pin');
  await list.getByRole('heading', { name: 'Pinned' }).waitFor();

  await choose('Continue in a terminal');
  await page.getByText(`codex resume ${file.id}`).waitFor();
  await page.keyboard.press('Escape');

  const [download] = await Promise.all([
    page.waitForEvent('download'),
    choose('Export as Markdown'),
  ]);
  expect(download.suggestedFilename()).toBe('Spring cleaning.md');
  expect(await text(await download.createReadStream())).toContain(
    '> Tidy up\n\n## Agent\n\nTidied.',
  );

  await choose('Mark as unread');
  await list.getByRole('img', { name: 'Unread' }).click();
  await expect
    .poll(async () => (await world.call('session.list', {})).sessions[0]?.unread)
    .toBe(false);
  await choose('Archive');
  await list.getByRole('heading', { name: 'Archived' }).waitFor();

  await choose('Delete');
  await page.getByRole('dialog').getByRole('button', { name: 'Delete' }).click();
  await list.getByText('Your sessions will be listed here.').waitFor();
  expect(existsSync(file.path)).toBe(true);
});
