import { expect } from 'vitest';
import { test } from '../app/app.ts';
import { scriptCall } from './calling.ts';

test('on a phone, a tool’s approval reads plainly and its buttons hold their words', async ({
  app,
  world,
}) => {
  await app.page.setViewportSize({ width: 390, height: 844 });
  const session = await app.openSession();
  const { sessionId } = await world.session('codex', { level: 'auto' });
  await session.send(scriptCall(world, 'session_message', { sessionId, text: 'Check "tax"\nnow' }));
  const allow = app.approval.getByRole('button', { name: 'Allow once' });
  expect(await allow.evaluate((button) => button.scrollWidth - button.clientWidth)).toBe(0);
  expect(await app.approval.innerText()).toMatch(/^Message another session\?[^]*Check "tax"\nnow/);

  await allow.click();
  await session.rest();
  expect(await app.row('tool').innerText()).toMatch(/^Message another session\s+Check "tax"/);
  await app.open({ path: `/session/${sessionId}` });
  await app.row('user').getByText('Check "tax" now', { exact: true }).waitFor();
  await app
    .row('user')
    .getByRole('link', { name: /^Codex, in/ })
    .click();
  await app.row('tool').waitFor();
});

test('Settings → Tools saves a Gemini key, and only Remove removes it', async ({ app, world }) => {
  const { page } = app;
  const hasKey = async () => (await world.call('tools.get', { cwd: world.project })).hasGeminiKey;
  await app.openSession();
  await page.getByRole('button', { name: 'Settings' }).click();
  await page.getByText('Tools', { exact: true }).click();
  await page.getByRole('checkbox', { name: 'Gemini' }).click();
  await page.getByLabel('Gemini API key').fill('key-1');
  await page.keyboard.press('Enter');
  await page.getByPlaceholder('A key is saved').waitFor();
  expect(await page.locator('[role=dialog], dialog').locator('[type=submit]').isDisabled()).toBe(
    true,
  );
  expect(await hasKey()).toBe(true);
  await page.getByRole('button', { name: 'Remove' }).click();
  await expect.poll(hasKey).toBe(false);
});
