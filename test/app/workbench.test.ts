import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { edit, say, write } from '../../scripted/model.ts';
import { prompts } from '../control/steps.ts';
import { relayFor } from '../remote/remote-world.ts';
import { PIXEL } from '../tools/calling.ts';
import { filesOf, repository } from '../workbench/repository.ts';
import { expectAccessible } from './accessible.ts';
import { test } from './app.ts';
import { phoneWith } from './phone.ts';

const cart =
  'export function total(items) {\n  const sum = add(items);\n  return sum - discount;\n}\n';

test.for(['desktop', 'phone'])(
  'a whole task on the %s: ask, review, comment, rewind, ask again, commit',
  async (device, { app: desk, browser, world }) => {
    const git = repository(world, { 'cart.js': cart });
    const session = await desk.openSession({ engine: device === 'phone' ? 'claude' : 'codex' });
    let app = desk;
    if (device === 'phone') {
      await relayFor(world);
      app = await phoneWith(browser, world, (await world.call('device.pair', {})).link);
      await app.page.locator(`a[href="/session/${session.sessionId}"]`).tap();
    }
    const { page, panel } = app;
    const press = (name: string | RegExp) =>
      page.getByRole('button', { name, exact: true }).click();
    async function ask(prompt: string, replacement: string, answer: string) {
      await app.composer.fill(
        world.model.script(
          prompt,
          [edit('cart.js', '  return sum - discount;', replacement)],
          [say(answer)],
        ),
      );
      await press('Send');
      await app.answered(answer);
    }

    await ask('Fix the discount', '  return sum * discount;', 'Multiplied.');
    await press('Changes');
    await press('Last turn');
    await expect.poll(() => panel.locator('[data-changed]').allInnerTexts()).toEqual(['-', '*']);
    if (device === 'desktop') await press('Split view');
    await panel.locator('[data-line=added]').getByRole('button').click();
    await panel.getByRole('textbox', { name: 'Comment on' }).fill('It is a percentage.');
    await expectAccessible(page);
    await press('Send 1 comment');
    await app.answered('echo: Comments');
    expect(prompts(world).at(-1)).toContain(
      'cart.js, line 3:\n> return sum * discount;\nIt is a percentage.',
    );

    await app.row('user').first().getByRole('button', { name: 'Rewind' }).click();
    await page.getByRole('dialog').locator('[data-line=added]').getByText('discount').waitFor();
    await expectAccessible(page);
    await press('Rewind');
    await page.getByText('Rewound.').waitFor();
    await expect.poll(() => app.composer.inputValue()).toBe('Fix the discount');
    expect(filesOf(world)).toEqual({ 'cart.js': cart });

    await ask('Take the percentage off', '  return sum * (1 - discount / 100);', 'Taken off.');
    if (device === 'phone') await press('Changes');
    await press('Uncommitted');
    await panel.getByLabel('Stage cart.js').click();
    await panel.getByLabel('Commit message').fill('Fix the discount');
    await expectAccessible(page);
    await press('Commit 1 staged');
    await panel.getByText('Everything is committed.').waitFor();
    expect(git('show', '--format=%s')).toMatch(/^Fix the discount\n[^]*\+ {2}return sum \* \(1 - /);
  },
);

test('files are found, previewed, named with @ and attached; skills complete', async ({
  app,
  world,
}) => {
  world.write('docs/read me.md', '\uFEFF# Title\r\n\r\nText');
  world.write('skills/tidy/SKILL.md', '---\nname: tidy\ndescription: Tidies up\n---\nTidy.', {
    root: world.env.CODEX_HOME,
  });
  const { page, panel, composer } = app;
  await app.openSession();
  await page.keyboard.press('Control+p');
  await panel.getByRole('button', { name: 'docs' }).click();
  await panel.getByRole('link', { name: 'read me.md' }).waitFor();
  await expectAccessible(page);
  await panel.getByLabel('Find a file').fill('rdme');
  await panel.getByRole('option').click();
  await panel.getByRole('heading', { name: 'Title' }).waitFor();

  await composer.pressSequentially('/ti');
  await page.getByRole('option', { name: 'Tidies up' }).waitFor();
  await composer.press('Tab');
  await composer.pressSequentially('on @rdm');
  await page.getByRole('option', { name: 'read me.md' }).waitFor();
  await page
    .locator('input[type=file]')
    .setInputFiles({ name: 'log.txt', mimeType: 'text/plain', buffer: Buffer.from('log') });
  await expectAccessible(page);
  await composer.press('Enter');
  await page.reload();
  await page.getByRole('list', { name: 'Attachments' }).getByText('log.txt').waitFor();
  await composer.press('Enter');
  await app
    .row('user')
    .getByText(/^\$tidy on @"docs\/read me.md"\s+Attached: .*1-log.txt$/)
    .waitFor();
  await page.getByRole('img', { name: /^Context \d+% full/ }).waitFor();
});

test('the terminal survives a reload, and a phone has the keys that it lacks', async ({
  app,
  browser,
  world,
}) => {
  const { page, panel } = app;
  await app.openSession();
  await page.keyboard.press('Control+j');
  await panel.locator('.xterm-rows').getByText(/[$#]/).first().waitFor();
  await page.keyboard.type('kept=4$((1+1)); echo "set $kept"\n');
  await panel.getByText('set 42').waitFor();
  await page.reload();
  await panel.getByText('set 42').waitFor();
  await page.keyboard.type('echo "still $kept"; sleep 1000\n');
  await panel.getByText('still 42').waitFor();
  await expectAccessible(page);

  await relayFor(world);
  const { link, deviceId } = await world.call('device.pair', {});
  const phone = await phoneWith(browser, world, link);
  await world.call('device.change', { deviceId, terminal: true });
  await phone.page.locator('a[href^="/session/"]').tap();
  for (const name of ['More', 'Terminal'])
    await phone.page.getByRole('button', { name, exact: true }).tap();
  await phone.panel.getByText('still 42').waitFor();
  await expectAccessible(phone.page);
  await phone.page.getByRole('button', { name: 'Ctrl' }).tap();
  await phone.page.keyboard.type('c');
  await phone.panel.getByText('^C').waitFor();
  // As in an editor or a pager, which ask for the arrows' other codes.
  await phone.page.keyboard.type(`printf '\\033[?1h%s\\n' asked$kept; head -n 1\n`);
  await phone.panel.getByText('asked42').waitFor();
  await phone.page.getByRole('button', { name: '↑' }).tap();
  await phone.panel.getByText('^[OA').waitFor();
  await phone.page.keyboard.type('\n');
  await phone.page.keyboard.type('exit\n');
  await panel.getByText('The shell has exited.').waitFor();
});

test('a diff marks changed line endings, and keeps its place while a long one is fetched', async ({
  app,
  world,
}) => {
  repository(world, { 'a.js': 'one\r\n', 'b.js': 'two\r\n', 'run.sh': '' });
  world.write('a.js', 'one\n');
  world.write('b.js', 'three\r\n');
  chmodSync(join(world.project, 'run.sh'), 0o755);
  world.write('y.txt', 'line\n'.repeat(200));
  world.write('z.txt', 'long\n'.repeat(20_000));
  const { page, panel } = app;
  await app.openSession();
  await page.getByRole('button', { name: 'Changes' }).click();
  await expect
    .poll(() => panel.locator('[data-line=removed] > span').allTextContents())
    .toEqual(['oneU+000D', 'two']);
  await panel.getByText('now executable').waitFor();

  const diff = panel.getByRole('region', { name: 'Diff' });
  await diff.evaluate((list) => list.scrollTo(0, list.scrollHeight));
  await panel.getByRole('button', { name: 'Show this diff' }).dispatchEvent('click');
  await diff.getByText('long').first().waitFor({ state: 'attached' });
});

test('an open file follows the agent, and a rewind gives back the message’s image', async ({
  app,
  world,
}) => {
  world.write('a.txt', 'before\n');
  const { page, panel } = app;
  const session = await app.openSession();
  await page.keyboard.press('Control+p');
  await panel.getByRole('link', { name: 'a.txt' }).click();
  await panel.getByText('before').waitFor();
  await session.send(world.model.script('Edit', [write('a.txt', 'after\n')], [say('Edited.')]), {
    images: [{ mediaType: 'image/png', data: PIXEL }],
  });
  await panel.getByText('after').waitFor();

  await session.rest();
  await app.row('user').getByRole('button', { name: 'Rewind' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Rewind' }).click();
  await page.getByRole('button', { name: 'Remove image' }).waitFor();
});

test('a set-up command runs even if its field still has the focus', async ({ app, world }) => {
  repository(world, { 'a.txt': 'a' });
  const { page } = app;
  await app.openNew();
  await app.composer.fill('Begin');
  const choice = page.getByLabel('In its own git worktree');
  await choice.check();
  await page.getByLabel('Set-up command').fill('echo');
  await choice.uncheck();
  await choice.check();
  await page.getByLabel('Set-up command').press('End');
  await page.keyboard.type(' ready');
  await page.getByRole('button', { name: 'Send', exact: true }).click();
  await app.row('command').getByText('echo ready').waitFor();

  await app.answered('Begin');
  const [{ cwd }] = (await world.call('session.list', {})).sessions;
  for (const name of ['More', 'Remove worktree', 'Remove'])
    await page.getByRole('button', { name, exact: true }).click();
  await expect.poll(() => existsSync(cwd)).toBe(false);
});

test("a Markdown preview shows the project's images, and its links start from its folder", async ({
  app,
  world,
}) => {
  world.write(
    'docs/guide.md',
    '![Dot](art/dot.png) ![Far](https://far.test/a.png) [Next](next.txt)',
  );
  world.write('docs/art/dot.png', Buffer.from(PIXEL, 'base64'));
  world.write('docs/next.txt', '# the *next* one');
  const { page, panel } = app;
  await app.openSession();
  await page.keyboard.press('Control+p');
  await panel.getByRole('combobox').fill('guide');
  await panel.getByRole('option', { name: 'guide.md' }).click();
  await panel.getByRole('img', { name: 'Dot' }).waitFor();
  await panel.getByText('![Far](https://far.test/a.png)').waitFor();
  await panel.getByRole('link', { name: 'Next' }).click();
  await panel.getByText('# the *next* one').waitFor();
});
