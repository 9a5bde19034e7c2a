import { expect } from 'vitest';
import { gate, say } from '../../scripted/model.ts';
import { limits } from '../../src/protocol/limits.ts';
import { test } from './app.ts';

test('the Enter that confirms an IME candidate sends nothing, and Up recalls', async ({ app }) => {
  await app.openSession();
  await app.composer.focus();
  const devtools = await app.page.context().newCDPSession(app.page);
  await devtools.send('Input.imeSetComposition', {
    text: 'にほん',
    selectionStart: 3,
    selectionEnd: 3,
  });
  await devtools.send('Input.dispatchKeyEvent', {
    type: 'rawKeyDown',
    key: 'Enter',
    windowsVirtualKeyCode: 229,
  });
  await devtools.send('Input.insertText', { text: '日本' });
  await app.page.keyboard.press('Enter');
  await app.answered('echo: 日本');
  expect(await app.row('user').allInnerTexts()).toEqual(['日本']);

  await app.page.keyboard.press('ArrowUp');
  expect(await app.composer.inputValue()).toBe('日本');
  await app.composer.fill('/comp');
  await app.page.keyboard.press('Enter');
  expect(await app.composer.inputValue()).toBe('/compact ');
});

test('the / menu completes every name that is a command', async ({ app, world }) => {
  world.write('commands/c++.md', 'Build it.', { root: world.env.CLAUDE_CONFIG_DIR });
  await app.openSession({ engine: 'claude' });
  await app.composer.fill(' /c+');
  await app.page.getByRole('option', { name: '/c++' }).click();
  expect(await app.composer.inputValue()).toBe(' /c++ ');
});

test('a pasted image is scaled to fit and sent, and a broken one is refused', async ({
  app,
  world,
}) => {
  await app.openSession();
  await app.composer.evaluate(async (box) => {
    const screenshot = new OffscreenCanvas(1170, 2532);
    screenshot.getContext('2d')?.fillRect(0, 0, 500, 500);
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File(['not an image'], 'broken.png', { type: 'image/png' }));
    clipboardData.items.add(new File([await screenshot.convertToBlob()], 'shot.png'));
    box.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
  });
  await app.page.getByText('broken.png is not an image').waitFor();
  await app.page.getByRole('button', { name: 'Remove image' }).waitFor();

  await app.send('What is this?');
  await app.answered('What is this?');
  const image = app.row('user').getByRole('img');
  await expect
    .poll(() => image.evaluate((one: HTMLImageElement) => one.naturalHeight))
    .toBe(limits.imagePixelsPerSide);
  expect(JSON.stringify(world.model.requests.at(-1)?.body)).toContain('image/png');
});

test('queued messages can be edited, moved and removed, and run in that order', async ({
  app,
  world,
}) => {
  const pause = gate();
  await app.openSession();
  await app.send(world.model.script('Begin', [say(['Begun. ', pause])]));
  await app.row('assistant').waitFor();
  for (const text of ['One', 'Two', 'Three']) await app.send(text, 'ControlOrMeta+Enter');
  const queued = app.queue.getByRole('listitem');
  const press = (text: string, name: string) =>
    queued.filter({ hasText: text }).getByRole('button', { name }).click();

  await press('Three', 'Move up');
  await expect.poll(() => queued.allInnerTexts()).toEqual(['One', 'Three', 'Two']);
  await press('One', 'Remove');
  await press('Two', 'Edit');
  await app.page.getByLabel('Queued message').fill('Last');
  await app.page.keyboard.press('Enter');
  await expect.poll(() => queued.allInnerTexts()).toEqual(['Three', 'Last']);

  pause.open();
  await app.answered('echo: Last');
  expect(world.model.requests.at(-1)?.prompts).toEqual(['Begin', 'Three', 'Last']);
});
