import { expect } from 'vitest';
import { checklist, run, say, write } from '../../scripted/model.ts';
import { expectAccessible } from './accessible.ts';
import { test } from './app.ts';

const answer =
  '## Done\n\n- [x] One\n- [ ] Two\n\n| A | B |\n|---|---|\n| 1 | 2 |\n\n```ts\nconst a = "b"; // c\n```';

test('axe finds nothing serious, light or dark', async ({ app, world }) => {
  const { page } = app;
  const check = () => expectAccessible(page);

  await app.openNew();
  await page.getByLabel('Effort').waitFor();
  await check();
  await app.send(
    world.model.script(
      'Go',
      [checklist(['Write']), write('a.ts', 'const a = 1; // b\n')],
      [say(answer), run('touch b', { escalate: true })],
    ),
  );
  await app.approval.waitFor();
  await app.row('edit').getByRole('link').click();
  await app.panel.locator('[style*="keyword"]').first().waitFor();
  await check();
  await page.keyboard.press('?');
  await page.getByRole('dialog', { name: 'Keys' }).waitFor();
  await check();
});

test('a phone shows one screen at a time, and Back walks through them', async ({ app, world }) => {
  const { page, panel } = app;
  const list = page.getByRole('navigation');
  await page.setViewportSize({ width: 390, height: 844 });
  await app.openSession();
  await app.send(
    world.model.script(
      'Write it',
      [write('long.txt', `${'wide '.repeat(60)}\n`)],
      [say('Written.')],
    ),
  );
  await app.answered('Written.');
  await page.getByRole('button', { name: 'Sessions' }).click();

  await list.getByRole('link', { name: 'Write it' }).click();
  await list.waitFor({ state: 'detached' });
  await app.row('edit').waitFor();
  const heights = await page
    .locator('main :is(a, button, select):visible')
    .evaluateAll((all) => all.map((one) => one.getBoundingClientRect().height));
  expect(Math.min(...heights)).toBeGreaterThanOrEqual(44);

  await app.row('edit').getByRole('link').click();
  const line = await panel.locator('[data-line=added]').boundingBox();
  expect(line?.width).toBeLessThanOrEqual(390);
  expect(line?.height).toBeGreaterThan(100);
  expect(await panel.boundingBox()).toEqual({ x: 0, y: 0, width: 390, height: 844 });

  await page.goBack();
  await panel.waitFor({ state: 'detached' });
  await page.goBack();
  await list.waitFor();
});

test('above a keyboard, a long draft leaves Send and an approval within reach', async ({
  app,
  world,
}) => {
  await app.openSession();
  await app.send(world.model.script('Go', [run('touch b', { escalate: true })]));
  await app.approval.waitFor();
  await app.page.setViewportSize({ width: 360, height: 300 });
  await app.composer.fill('word '.repeat(600));
  await app.inView(app.page.getByRole('button', { name: 'Send now' }));
  await app.inView(app.approval.getByRole('button', { name: 'Allow once' }));
});
