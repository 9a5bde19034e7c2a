import { expect } from 'vitest';
import { fail } from '../../scripted/model.ts';
import {
  credentialFor,
  reportCodexLimit,
  signInToClaude,
  standInForOpenAi,
} from '../accounts/services.ts';
import { expectAccessible } from './accessible.ts';
import { test } from './app.ts';

test('a key is added in Settings, and takes over when a limit hits; usage and tools show', async ({
  app,
  world,
}) => {
  await standInForOpenAi(world);
  reportCodexLimit(world, 100, 4e12);
  const { page } = app;
  const press = (name: string) => page.getByRole('button', { name, exact: true }).first().click();
  await app.openSession();
  for (const name of ['Settings', 'Agents', 'Add an account', 'API key']) await press(name);
  await page.getByLabel('Name').fill('Work');
  await page.getByLabel('OpenAI API key').fill('sk-work');
  await expectAccessible(page);
  await press('Add');
  await page.getByRole('group', { name: 'Work' }).getByText('Paid by an OpenAI API key').waitFor();
  await page.keyboard.press('Escape');

  await app.send(world.model.script('Go', [fail(429, 'usage-limit', { times: 1 })]));
  await page.getByRole('navigation').getByText('5 hours: 100% used').waitFor();
  await page.getByRole('button', { name: 'Wait until' }).click();
  await page.getByText('It goes on').waitFor();
  await expectAccessible(page);
  await press('Move to Work');
  await app.answered('Continue.');
  expect(credentialFor(world, 'Continue.')).toBe('sk-work');
  await page.getByText('paid by an OpenAI API key').waitFor();

  for (const name of ['Settings', 'Usage', 'Account']) await press(name);
  await page.getByRole('row', { name: 'Codex: Work 12K 0 200 12K unknown' }).waitFor();
  await page.getByRole('heading', { name: '12K tokens' }).waitFor();
  await page.getByRole('img', { name: 'Tokens by day' }).getByTitle(': 12K').waitFor();
  await page.setViewportSize({ width: 390, height: 844 });
  await expectAccessible(page);
  await press('Tools');
  await page.getByRole('checkbox', { name: 'Gemini' }).click();
  await page.getByLabel('Gemini API key').waitFor();
  await expectAccessible(page);
  for (const name of ['Agents', 'Remote']) await press(name).then(() => expectAccessible(page));
});

test('an account that counts as signed in can be signed in again, and removed', async ({
  app,
  world,
}) => {
  const { page } = app;
  const folder = `${world.home}/other`;
  signInToClaude(world, folder, 'expired-token');
  await app.openSession();
  await world.call('account.add', { engine: 'claude', kind: 'sign-in', name: 'Max', folder });
  const press = (name: string) => page.getByRole('button', { name, exact: true }).click();
  for (const name of ['Settings', 'Agents']) await press(name);
  const card = page.getByRole('group', { name: 'Max' });
  await card.getByText('Paid by').waitFor();
  for (const name of ['More for Max', 'Sign in again']) await press(name);
  await card.getByText('auth login').waitFor();
  await press('Check again');
  await card.getByText('auth login').waitFor({ state: 'detached' });
  page.once('dialog', (dialog) => void dialog.accept());
  for (const name of ['More for Max', 'Remove']) await press(name);
  await card.waitFor({ state: 'detached' });
});
