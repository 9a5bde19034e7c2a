import { expect } from 'vitest';
import { gate, say } from '../../scripted/model.ts';
import { callTool } from '../tools/calling.ts';
import { test } from './app.ts';

test("another session's message shows its words in the queue, and Up does not recall it", async ({
  app,
  world,
}) => {
  const [receiver, held] = [await app.openSession(), gate()];
  const mine = world.model.script('Work', [held, say('Worked.')]);
  await receiver.send(mine);
  await held.reached;
  await callTool(world, await world.session('codex'), 'session_message', {
    sessionId: receiver.sessionId,
    text: 'Rebase first',
  });
  expect.soft(await app.queue.getByRole('listitem').innerText()).toContain('Rebase first');

  held.open();
  await app.answered('Rebase first');
  await app.composer.press('ArrowUp');
  await expect.poll(() => app.composer.inputValue()).not.toBe('');
  expect(await app.composer.inputValue()).toBe(mine);
});

test('a Markdown preview shows front matter as code, not as a heading', async ({ app, world }) => {
  const path = world.write('SKILL.md', '---\nname: tidy\n---\n# Tidy up\n');
  const { sessionId } = await world.session('codex');
  await app.open({ path: `/session/${sessionId}` });
  await app.composer.waitFor();
  await app.page.goto(`${app.page.url()}?file=${encodeURIComponent(path)}`);
  await app.panel.getByRole('heading', { name: 'Tidy up' }).waitFor();
  expect(await app.panel.locator('pre').allTextContents()).toEqual([
    expect.stringContaining('name: tidy'),
  ]);
});
