import { readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { prompts } from '../control/steps.ts';
import { PIXEL } from '../tools/calling.ts';
import { filesOf, repository } from '../workbench/repository.ts';
import { expectAccessible } from './accessible.ts';
import { test, type App } from './app.ts';

const lines = (count: number, word = 'line') =>
  Array.from({ length: count }, (_, index) => `${word} ${index + 1}\n`).join('');
const press = (app: App, name: string) =>
  app.page.getByRole('button', { name, exact: true }).click();

async function openChanges(app: App) {
  await app.openSession();
  await press(app, 'Changes');
  await app.panel.getByRole('status').waitFor();
}

test('the panel follows the disk, and shows what is staged apart from the rest', async ({
  app,
  world,
}) => {
  const git = repository(world, { 'a.txt': 'a\n' });
  const { panel } = app;
  await openChanges(app);
  world.write('config', 'TOKEN=abc\n');
  await panel.getByLabel('Stage config').click();
  await panel.getByText('Staged: goes into the commit').waitFor();
  world.write('config', 'TOKEN=\n');
  await expect
    .poll(() => panel.locator('h3, [data-line] > span').allInnerTexts())
    .toEqual(
      [/^Staged/, /^TOKEN=abc$/, /^Not staged/, /^TOKEN=abc$/, /^TOKEN=$/].map((text) =>
        expect.stringMatching(text),
      ),
    );
  await expectAccessible(app.page);

  await panel.getByLabel('Commit message').fill('Work');
  await press(app, 'Commit 1 staged');
  await panel.getByText('· committed').waitFor();
  expect(git('show', 'HEAD:config')).toBe('TOKEN=abc');
});

test('a file that appears while a commit is on its way is not committed', async ({
  app,
  world,
}) => {
  const git = repository(world, { 'a.txt': 'a\n' });
  world.write('a.txt', 'changed\n');
  const commit = await app.holdCalls('git.commit');
  await openChanges(app);
  await app.panel.getByLabel('Commit message').fill('Work');
  await press(app, 'Commit all');
  await commit.asked;
  world.write('unseen.txt', 'unseen\n');
  commit.release();

  await app.panel.getByRole('alert').getByText('nothing was committed').waitFor();
  await app.panel.getByLabel('Stage unseen.txt').waitFor();
  expect(git('log', '--format=%s')).toBe('First');
});

test('the question before a discard names all that goes, and Undo brings it back', async ({
  app,
  world,
}) => {
  repository(world, { 'old.txt': lines(10) });
  renameSync(join(world.project, 'old.txt'), join(world.project, 'notes.txt'));
  world.write('notes.txt', lines(11));
  await openChanges(app);
  await press(app, 'Discard old.txt → notes.txt');
  await expect
    .poll(() => app.page.getByRole('dialog').getByRole('listitem').allInnerTexts())
    .toEqual(['old.txt comes back.', 'notes.txt is deleted.']);
  await expectAccessible(app.page);
  await press(app, 'Discard');
  await app.panel.getByText('Everything is committed.').waitFor();

  await press(app, 'Undo');
  await app.panel.getByText('line 11').waitFor();
  expect(filesOf(world)).toEqual({ 'notes.txt': lines(11) });
});

test('a merge is named, and can be committed even if it changes no file', async ({
  app,
  world,
}) => {
  const git = repository(world, { 'a.txt': 'a\n' });
  for (const branch of ['other', 'work']) {
    git('switch', '--quiet', '-c', branch, 'main');
    world.write('a.txt', `${branch}\n`);
    git('commit', '-am', branch);
  }
  expect(() => git('merge', 'other')).toThrow();
  await openChanges(app);
  await app.panel.getByText('A merge is in progress. Resolve the conflicts in 1 file').waitFor();

  world.write('a.txt', 'work\n');
  await app.panel.getByLabel('Stage a.txt').click();
  await press(app, 'Commit the merge');
  await app.panel.getByText('Everything is committed.').waitFor();
  expect(git('log', '--merges', '--format=%s')).toBe("Merge branch 'other' into work");
});

test('each error offers its own remedy, and goes when it is solved', async ({ app, world }) => {
  const git = repository(world, { 'a.txt': 'a\n' });
  git('clone', '--quiet', '--bare', '.', '../remote.git');
  git('remote', 'add', 'origin', '../remote.git');
  git('commit', '--allow-empty', '-m', 'Theirs');
  git('push', '--quiet', '../remote.git', 'main');
  git('commit', '--allow-empty', '--amend', '-m', 'Mine');
  const { panel } = app;
  const error = panel.getByRole('alert');
  await openChanges(app);

  await panel.getByRole('button', { name: 'Push' }).click();
  await panel.getByRole('button', { name: 'Pull 1 commit' }).waitFor();
  expect(await panel.getByText('Trust this folder').count()).toBe(0);
  git('merge', '--no-edit', 'origin/main');
  await error.waitFor({ state: 'detached' });

  world.write('.git/hooks/pre-commit', '#!/bin/sh\necho Lint failed; exit 1', { mode: 0o755 });
  world.write('a.txt', 'changed\n');
  await panel.getByLabel('Stage a.txt').click();
  await press(app, 'Trust this folder');
  await error.waitFor({ state: 'detached' });

  await panel.getByLabel('Commit message').fill('Work');
  await press(app, 'Commit all');
  await press(app, 'Ask the agent to fix it');
  await app.answered('Lint failed');
});

test('the total says how many new files it does not count', async ({ app, world }) => {
  repository(world, { 'a.txt': 'a\n' });
  for (let number = 0; number < 1002; number++) world.write(`new/${number}`, 'line\n');
  await openChanges(app);
  expect(await app.panel.locator('header').innerText()).toMatch(/\+1000\s+2 files not counted/);
});

test('a picture follows its file', async ({ app, world }) => {
  repository(world, { 'a.txt': 'a\n' });
  world.write('logo.png', Buffer.from(PIXEL, 'base64'));
  await openChanges(app);
  const source = () => app.panel.getByRole('img', { name: 'logo.png, after' }).getAttribute('src');
  const first = await source();
  world.write(
    'logo.png',
    readFileSync(join(import.meta.dirname, '../../src/ui/public/icon-512.png')),
  );
  await expect.poll(source).not.toBe(first);
});

test('an unsent comment follows its line, and can be reached when the line is gone', async ({
  app,
  world,
}) => {
  repository(world, { 'a.txt': 'a\n' });
  world.write('b.txt', 'one\n}\ntwo\n}\nthree\n');
  const { panel, page } = app;
  await openChanges(app);
  await press(app, 'Comment on line 4');
  await page.keyboard.type('Close');
  world.write('b.txt', 'new\nnew\none\n}\ntwo\n}\nthree\n');
  await panel.getByLabel('Comment on b.txt, line 6').waitFor();
  await page.keyboard.type(' it.');

  await press(app, 'Comment on line 3');
  await page.keyboard.type('Rename it.');
  world.write('b.txt', 'new\nnew\nnew\nuno\n}\ntwo\n}\nthree\n');
  const others = panel.getByRole('region', { name: 'Comments on other lines' });
  expect(await others.getByRole('textbox').inputValue()).toBe('Rename it.');
  await press(app, 'Send 2 comments');
  await app.answered('echo: Comments');
  expect(prompts(world).at(-1)).toContain(
    'b.txt, line 7:\n> }\nClose it.\n\nb.txt, line 3 (changed since):\n> one\nRename it.',
  );
});

test('a comment whose line goes before its first word keeps the keyboard', async ({
  app,
  world,
}) => {
  repository(world, { 'a.txt': 'a\n' });
  world.write('b.txt', 'one\n');
  await openChanges(app);
  await press(app, 'Comment on line 1');
  world.write('b.txt', 'uno\n');
  await app.panel.getByText('uno').waitFor();
  await app.page.keyboard.type('Why?');
  expect(await app.panel.getByRole('button', { name: 'Send 1 comment' }).count()).toBe(1);
});

test('a comment that version 0.1 stored finds its line', async ({ app, world }) => {
  repository(world, { 'a.txt': 'a\n' });
  world.write('b.txt', lines(3));
  const { sessionId } = await world.session('codex');
  const stored = [{ sessionId, place: 'b.txt, line 1', code: 'line 2', text: 'Why?' }];
  await app.page.addInitScript(
    (value) =>
      localStorage.getItem('reins.comments') ?? localStorage.setItem('reins.comments', value),
    JSON.stringify(stored),
  );
  await app.open({ path: `/session/${sessionId}` });
  await press(app, 'Changes');
  expect(await app.panel.getByLabel('Comment on b.txt, line 2').inputValue()).toBe('Why?');
});
