import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { edit, gate, run, say, subagent, think } from '../../scripted/model.ts';
import { ENGINES } from '../world.ts';
import { test } from './app.ts';

test.for(ENGINES)(
  '%s: a turn shows, each row opens, and all outlasts a restart',
  async (engine, { app, world }) => {
    const { page, panel } = app;
    world.write('cart.ts', 'export const total = 1;\n');
    const command = `node -e "console.log('\\x1b[31m' + 'red'.toUpperCase())"`;
    const prompt = world.model.script(
      'Fix the total',
      [think('The total looks wrong.'), run(command, { escalate: true })],
      [edit('cart.ts', 'export const total = 1;', 'export const total = 2;')],
      [say('Fixed in `cart.ts:1`.')],
    );

    await app.openNew();
    await page.getByLabel('Engine').selectOption(engine);
    await app.send(prompt);
    await app.approval.getByText('toUpperCase').first().waitFor();
    await app.approval.getByRole('button', { name: 'Allow once' }).click();
    await app.answered('Fixed in');
    expect(readFileSync(join(world.project, 'cart.ts'), 'utf8')).toContain('total = 2');
    await app.row('command').getByText('Allowed once').waitFor();

    await app.row('reasoning').getByRole('link').click();
    await panel.getByText('The total looks wrong.').waitFor();
    await app.row('command').getByRole('link').click();
    await panel.locator('span[style*="--ansi-red"]', { hasText: 'RED' }).waitFor();
    await app.row('edit').getByRole('link').click();
    await panel.locator('[data-line=removed]', { hasText: 'total = 1' }).waitFor();
    await panel.locator('[data-line=added] [style*="keyword"]', { hasText: 'export' }).waitFor();
    await app.row('assistant').getByRole('link', { name: 'cart.ts:1' }).click();
    await panel.locator('[data-line=marked]', { hasText: 'total = 2' }).waitFor();
    await page.keyboard.press('Escape');
    await panel.waitFor({ state: 'detached' });

    const ids = await app.rowIds();
    await page.reload();
    await expect.poll(app.rowIds).toEqual(ids);
    await world.restart();
    await page.reload();
    await expect.poll(app.rowIds).toEqual(ids);

    await app.send('And again');
    await app.answered('echo: And again');
    expect((await app.rowIds()).slice(0, -2)).toEqual(ids);
    expect(world.model.requests.at(-1)?.prompts).toContain(prompt);
  },
);

test.for(ENGINES)('%s: Stop ends the turn and holds the queue', async (engine, { app, world }) => {
  await app.openSession({ engine });
  await app.send(
    world.model.script('Take your time', [say(['Starting. ', gate(), 'Never said.'])]),
  );
  await app.row('assistant').getByText('Starting.').waitFor();
  await app.send('Afterwards', 'ControlOrMeta+Enter');
  await app.queue.getByRole('button', { name: 'Edit' }).waitFor();

  await app.page.getByRole('button', { name: 'Stop', exact: true }).click();
  await app.queue.getByText('1 message on hold').waitFor();
  await app.page.getByRole('button', { name: 'Continue' }).waitFor();
  await app.queue.getByRole('button', { name: 'Resume' }).click();
  await app.answered('Afterwards');
});

test.for(ENGINES)(
  '%s: a subagent opens as a timeline of its own',
  async (engine, { app, world }) => {
    const task = world.model.script(
      'Count the files',
      [run('echo seven')],
      [say('There are seven.')],
    );
    await app.openSession({ engine });
    await app.send(world.model.script('Delegate', [subagent(task)], [say('Delegated.')]));
    await app.answered('Delegated.');

    await app.row('subagent').getByRole('link').click();
    await app.panel.locator('[data-kind=command] a').click();
    await app.panel.getByRole('region', { name: 'Output' }).getByText('seven').waitFor();
    await app.panel.getByRole('button', { name: 'Back' }).click();
    await app.panel.locator('[data-kind=assistant]', { hasText: 'There are seven.' }).waitFor();
    expect(await app.row('command').count()).toBe(0);
  },
);

test('a message sent while the daemon is down outlasts the window and runs once', async ({
  app,
  world,
}) => {
  const { page } = app;
  await app.openSession();
  const address = page.url();
  await world.stop();
  await page.getByText('Reconnecting to your computer').waitFor();
  await app.send('Sent in the dark');
  await app.row('user').getByText('On this device').waitFor();
  const ids = await app.rowIds();
  await app.composer.fill('Still a draft');

  await page.goto('about:blank');
  await world.start();
  await page.goto(address);
  await app.answered('echo: Sent in the dark');
  expect((await app.rowIds()).slice(0, -1)).toEqual(ids);
  expect(world.model.requests.at(-1)?.prompts).toEqual(['Sent in the dark']);
  expect(await app.composer.inputValue()).toBe('Still a draft');
});

test('a background command shows its output as it grows, and can be stopped', async ({
  app,
  world,
}) => {
  world.write('tick.js', 'let n = 0; setInterval(() => console.log(`tick ${++n}`), 100);');
  await app.openSession();
  await app.send(
    world.model.script('Watch', [run('node tick.js', { background: true })], [say('Watching.')]),
  );
  await app.row('command').getByRole('link').click();
  const output = app.panel.getByRole('region', { name: 'Output' });
  const first = await output.getByText('tick').innerText();
  await expect
    .poll(async () => (await output.innerText()).length)
    .toBeGreaterThan(first.length + 20);

  const tasks = app.page.getByRole('list', { name: 'Background tasks' });
  await tasks.getByRole('button', { name: 'Stop' }).click();
  await app.answered('Watching.');
  expect(await tasks.count()).toBe(0);
});

test('a refused message says why, and can be sent again', async ({ app, world }) => {
  const hook = world.write('hook.cjs', 'console.error("Not on Fridays"); process.exit(2);');
  const hooks = { UserPromptSubmit: [{ hooks: [{ type: 'command', command: `node "${hook}"` }] }] };
  world.write('settings.json', JSON.stringify({ hooks }), { root: world.env.CLAUDE_CONFIG_DIR });
  await app.openSession({ engine: 'claude' });
  await app.send('Deploy');
  await app.row('user').getByText('Not on Fridays').waitFor();

  world.write('hook.cjs', '');
  await app.row('user').getByRole('button', { name: 'Resend' }).click();
  await app.answered('echo: Deploy');
  expect(await app.row('user').allInnerTexts()).toEqual(['Deploy']);
});
