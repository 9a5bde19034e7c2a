import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from './app.ts';

test('the first load is at most 200 kB', async ({ app }) => {
  await app.openNew();
  await app.page.getByLabel('Engine').waitFor();
  const sizes = await app.page.evaluate(() =>
    performance
      .getEntries()
      .flatMap((entry) => (entry instanceof PerformanceResourceTiming ? entry.transferSize : [])),
  );
  const total = sizes.reduce((sum, size) => sum + size);
  expect(total).toBeGreaterThan(50_000);
  expect(total).toBeLessThanOrEqual(200_000);
  expect(app.page.url()).not.toContain('ticket');
});

test('a browser with a wrong secret is told to run reins, and a link then signs it in', async ({
  app,
}) => {
  const { page } = app;
  await app.openNew();
  await page.getByLabel('Engine').waitFor();
  await page.evaluate(() => localStorage.setItem('reins.secret', 'wrong'));
  await page.goto(new URL('/', page.url()).href);
  await page.getByText('This browser is not signed in').waitFor();

  await app.openNew();
  await page.getByLabel('Engine').waitFor();
});

test('a typed folder with its own configuration asks for trust', async ({ app, world }) => {
  const { page } = app;
  world.write('.mcp.json', '{"mcpServers": {}}');
  await app.open();
  await app.send('Hello');
  await page.getByLabel('Folder path').fill(join(world.project, 'missing'));
  await page.keyboard.press('Enter');
  await page.getByRole('dialog').getByRole('alert').waitFor();
  await page.getByLabel('Folder path').fill(world.project);
  await page.keyboard.press('Enter');

  const question = page.getByRole('region', { name: 'Folder trust' });
  await question.getByText('.mcp.json').waitFor();
  await question.getByRole('button', { name: 'Continue without it' }).click();
  await question.waitFor({ state: 'detached' });
  await page.getByLabel('Engine').selectOption('claude');
  await page.getByRole('button', { name: 'Send' }).click();
  await app.answered('echo: Hello');

  const note = page.getByText('Not loaded until you trust this folder');
  expect(await note.innerText()).toContain('.mcp.json');
  await page.getByRole('button', { name: 'Trust', exact: true }).click();
  await note.waitFor({ state: 'detached' });
});

test('a signed-out engine says how to sign in, and takes a key', async ({ app, world }) => {
  Reflect.deleteProperty(world.env, 'ANTHROPIC_API_KEY');
  await app.openNew();
  await app.page.getByLabel('Engine').selectOption('claude');
  const help = app.page.getByRole('region', { name: 'Sign in' });
  await help.getByText(/claude.* login/).waitFor();

  await help.locator('input').fill('scripted-key');
  await help.getByRole('button', { name: 'Use key' }).click();
  await help.waitFor({ state: 'detached' });
  await app.send('Hello');
  await app.answered('echo: Hello');
});
