import { expect } from 'vitest';
import { run } from '../../scripted/model.ts';
import { fixture, install } from '../history/recordings.ts';
import { InteractiveTerminal } from '../history/tmux.ts';
import { test } from './app.ts';

test("an editor's context is a chip beside the person's words", async ({ app, world }) => {
  const { id } = install(world, 'claude', fixture('claude/editor'));
  await app.open({ path: `/session/${id}` });
  await app.timeline.getByText('Explain this', { exact: true }).waitFor();
  const chips = app.timeline.getByRole('list', { name: 'Context' }).getByRole('listitem');
  await expect.poll(() => chips.allTextContents()).toEqual(['cart.js', 'cart.js:3-4']);
});

test('a subagent whose own file is absent opens with its answer', async ({ app, world }) => {
  const { id } = install(world, 'codex', fixture('codex/tools'));
  await app.open({ path: `/session/${id}` });
  await app.timeline.getByRole('link', { name: 'Subagent' }).click();
  await app.page.getByText('There are three.').waitFor();
});

test('a terminal that waits for an approval says so in the list and the session', async ({
  app,
  world,
}) => {
  await app.open();
  const terminal = await InteractiveTerminal.open(world, 'claude');
  await terminal.enter(world.model.script('Pack it', [run('npm pack')]));
  await app.page.getByRole('img', { name: 'Needs you, in a terminal' }).first().click();
  await app.page.getByText('Needs you, in a terminal').waitFor();
});
