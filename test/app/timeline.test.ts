import { expect } from 'vitest';
import { checklist, gate, run, say } from '../../scripted/model.ts';
import { test } from './app.ts';

const paragraphs = (name: string, count: number): string =>
  Array.from(
    { length: count },
    (_, index) => `${name} ${index + 1}: ${'words '.repeat(40)}\n\n`,
  ).join('');

test('hostile Markdown is shown as text, and nothing loads', async ({ app, world }) => {
  const hostile = [
    '<script>document.title = "taken"</script>',
    '<img src="/stolen.png" onerror="document.title = \'taken\'">',
    '[run](javascript:alert(1))',
    '[read](file:///etc/hosts)',
    '[host](//127.0.0.1/stolen)',
    `![pixel](${world.model.url}/stolen.png)`,
  ];
  const requested: string[] = [];
  app.page.on('request', (request) => requested.push(request.url()));
  await app.openSession();
  await app.send(world.model.script('Answer', [say(`${hostile.join('\n\n')}\n\nThe end.`)]));
  await app.answered('The end.');

  const answer = app.row('assistant');
  expect(await answer.locator('p').allInnerTexts()).toEqual([...hostile, 'The end.']);
  expect(await answer.locator('a, img, script').count()).toBe(0);
  expect(requested.filter((url) => url.includes('stolen'))).toEqual([]);
});

test('the timeline follows a stream, and its rows take the pointer meanwhile', async ({
  app,
  world,
}) => {
  await app.openSession();
  await app.send(world.model.script('Go on', [say(paragraphs('Line', 3000), { gapMs: 5 })]));
  await app.timeline.getByText('Line 30:').waitFor();
  await app.inView(app.row('assistant').locator('p').last());
  await app.page.keyboard.press('Escape');
  await app.page.getByRole('button', { name: 'Continue' }).waitFor();
});

test('the row being read stays still while text streams in and older rows load', async ({
  app,
  world,
}) => {
  const { page, timeline } = app;
  const [first, second] = [gate(), gate()];
  const history = Array.from({ length: 60 }, (_, index) => say(paragraphs(`Old ${index}`, 12)));
  const tail = say([paragraphs('Early', 20), first, paragraphs('Late', 20), second]);
  const session = await app.openSession();
  await app.send(world.model.script('Talk', [...history, tail]));
  await app.inView(timeline.getByText('Early 20:'));

  // A fresh window holds only the newest page. The next one waits until the test lets it through.
  const older = await app.holdCalls('timeline.page');
  await page.reload();
  await app.inView(timeline.getByText('Early 20:'));
  const topOf = async (text: string) => (await timeline.getByText(text).boundingBox())?.y;

  await timeline.evaluate((element) => element.scrollBy(0, -300));
  await page.getByRole('button', { name: 'Go to the newest row' }).waitFor();
  const before = await topOf('Early 12:');
  first.open();
  await timeline.getByText('Late 20:').waitFor({ state: 'attached' });
  expect(await topOf('Early 12:')).toBe(before);

  await timeline.evaluate((element) => element.scrollTo(0, 0));
  await older.asked;
  await app.inView(timeline.getByText('Loading earlier messages'));
  // That line is in view a frame before the rows beneath it are drawn.
  await app.inView(timeline.locator('[data-row-id] p').first());
  const oldest = page.locator(`[data-row-id="${(await app.rowIds())[0]}"]`);
  const place = await oldest.boundingBox();
  older.release();
  second.open();
  await expect.poll(() => timeline.evaluate((element) => element.scrollTop)).toBeGreaterThan(1000);
  await session.rest();
  // Rows may have fractional heights, and a scroll position is whole.
  expect(Math.abs(((await oldest.boundingBox())?.y ?? NaN) - (place?.y ?? NaN))).toBeLessThan(1);

  await page.getByRole('button', { name: 'Go to the newest row' }).click();
  await app.inView(timeline.getByText('Late 20:'));
});

test('a turn shows its checklist once, as it last stood', async ({ app, world }) => {
  await app.openSession({ engine: 'claude' });
  const steps = [[checklist(['Read'])], [checklist(['Read', 'Write'])], [say('Planned.')]];
  await app.send(world.model.script('Plan', ...steps));
  await app.answered('Planned.');
  expect(await app.row('checklist').allInnerTexts()).toEqual([expect.stringContaining('Write')]);
});

test('finished steps fold, and a long output opens whole', async ({ app, world }) => {
  const steps = ['echo one', 'echo two', 'echo three', 'seq 1 20000'].map((command) => [
    run(command),
  ]);
  await app.openSession({ engine: 'codex' });
  await app.send(world.model.script('Work', ...steps, [say('Worked.')]));
  await app.answered('Worked.');
  expect(await app.row('command').count()).toBe(0);

  await app.timeline.getByRole('button', { name: '4 commands' }).click();
  await app.row('command').getByRole('link', { name: 'seq' }).click();
  const output = app.panel.getByRole('region', { name: 'Output' });
  await expect
    .poll(async () => {
      await output.evaluate((element) => element.scrollTo(0, element.scrollHeight));
      return output.innerText();
    })
    .toMatch(/19999\n20000\s*$/);
  expect((await output.innerText()).length).toBeLessThan(20_000);
});

test('a text that its head cuts short can be shown whole', async ({ app, world }) => {
  const session = await app.openSession();
  await session.turn(
    world.model.script('Talk', [say(paragraphs('Part', 400), { pieceLength: 5000 })]),
  );
  await app.page.reload();
  await app.row('assistant').getByRole('button', { name: 'more characters' }).click();
  await app.row('assistant').getByText('Part 400:').waitFor();
});
