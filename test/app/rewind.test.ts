import { expect } from 'vitest';
import { meanwhile, say, write } from '../../scripted/model.ts';
import { filesOf, repository } from '../workbench/repository.ts';
import { expectAccessible } from './accessible.ts';
import { test } from './app.ts';

test('after an undo, the next rewind puts its own message in the composer', async ({ app }) => {
  const { page, composer } = app;
  const session = await app.openSession();
  for (const text of ['One', 'Two', 'Three']) await session.turn(text);
  async function rewindTo(text: string) {
    await app.row('user').filter({ hasText: text }).getByRole('button', { name: 'Rewind' }).click();
    await page.getByRole('dialog').getByRole('button', { name: 'Rewind' }).click();
    await expect.poll(() => composer.inputValue()).toBe(text);
  }

  await rewindTo('Two');
  await page.getByRole('button', { name: 'Undo' }).click();
  await expect.poll(() => composer.inputValue()).toBe('');
  await rewindTo('Three');
  await rewindTo('One');
});

test('the preview lists the person’s file, and the menu brings rewound files back', async ({
  app,
  world,
}) => {
  repository(world, { 'a.txt': 'a\n' });
  const { page } = app;
  const dialog = page.getByRole('dialog');
  const session = await app.openSession();
  const person = meanwhile(() => void world.write('mine.txt', 'mine\n'));
  await session.turn(
    world.model.script('Work', [write('made.txt', 'made\n')], [person, say('Done.')]),
  );

  await app.row('user').getByRole('button', { name: 'Rewind' }).click();
  await dialog.getByRole('region', { name: 'Left as they are' }).getByText('mine.txt').waitFor();
  await expectAccessible(page);
  await dialog.getByRole('button', { name: 'Rewind' }).click();
  await page.getByText('Rewound.').waitFor();
  expect(filesOf(world)).toEqual({ 'a.txt': 'a\n', 'mine.txt': 'mine\n' });

  await session.turn('Next');
  for (const name of ['More', 'Recover rewound files', 'Put back'])
    await page.getByRole('button', { name, exact: true }).click();
  await dialog.getByText('Put back 1 file.').waitFor();
  await expectAccessible(page);
  expect(filesOf(world)).toHaveProperty(['made.txt'], 'made\n');
});
