import { chmodSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../world.ts';
import { filesOf, repository } from './repository.ts';

test('discarding a deleted file spares what has taken its place', async ({ world }) => {
  repository(world, { notes: 'old', 'docs/a.md': 'a' });
  for (const path of ['notes', 'docs']) rmSync(join(world.project, path), { recursive: true });
  const own = { 'notes/mine.md': 'mine', docs: 'mine' };
  for (const [path, content] of Object.entries(own)) world.write(path, content);
  const session = await world.session('codex');
  for (const path of ['notes', 'docs/a.md'])
    await expect(session.call('git.discard', { paths: [path] })).rejects.toThrow('in its place');
  expect(filesOf(world)).toEqual(own);
});

test('a commit holds only what Changes shows, and a hook’s refusal is readable', async ({
  world,
}) => {
  const git = repository(world, { 'app/a.txt': 'a', 'app/b.txt': 'b', 'other.txt': 'other' });
  const cwd = join(world.project, 'app');
  const session = await world.session('codex', { cwd });
  const commit = () => session.call('git.commit', { message: 'Work', all: true });
  for (const path of ['app/a.txt', 'app/new.txt', 'other.txt']) world.write(path, 'changed');
  git('clone', '--quiet', '.', 'app/clone');
  git('add', 'other.txt');
  await expect(commit()).rejects.toThrow('other.txt is staged');
  git('reset', '--quiet');

  world.write('app/b.txt', 'staged only');
  git('add', 'app/b.txt');
  world.write('app/b.txt', 'b');
  expect((await session.call('changes.get', { scope: 'tree' })).files).toMatchObject([
    { path: 'a.txt' },
    { path: 'new.txt' },
    { path: 'b.txt', staged: 'some', hunks: expect.stringContaining('+staged only') },
  ]);

  const script = '#!/bin/sh\nprintf "\\033[31mLint failed\\033[0m"; exit 1\n';
  const hook = world.write('.git/hooks/pre-commit', script, { mode: 0o755 });
  await world.call('project.trust', { cwd, trusted: true });
  await expect(commit()).rejects.toThrow(/failed: Lint failed$/);
  git('reset', '--quiet');
  await expect(commit()).rejects.toThrow('Lint failed');
  expect(git('diff', '--cached')).toBe('');
  rmSync(hook);
  await commit();
  expect(git('show', '--format=', '--name-only')).toBe('app/a.txt\napp/new.txt');
});

test('`reins diff` prints a patch that git applies, whatever is beside a file', async ({
  world,
}) => {
  const git = repository(world, {
    'old name.txt': 'moved\n',
    'crlf.txt': '\uFEFFa\r\nb',
    'run.sh': 'true\n',
    'gone.txt': 'gone\n',
    place: 'a file\n',
  });
  const inProject = (path: string) => join(world.project, path);
  renameSync(inProject('old name.txt'), inProject('новое имя.txt'));
  chmodSync(inProject('run.sh'), 0o755);
  for (const path of ['gone.txt', 'place']) rmSync(inProject(path));
  world.write('crlf.txt', '\uFEFFa\r\nc');
  world.write('empty', '');
  world.write('say "hi".txt', 'hi\n');
  world.write('place/long.txt', 'line\n'.repeat(20_000));
  world.write('bundle.js', 'x'.repeat(3_000_000));
  const session = await world.session('codex');

  const { files } = await session.call('changes.get', { scope: 'tree' });
  expect(files.filter(({ hunks }) => hunks === undefined).map(({ path }) => path)).toEqual([
    'bundle.js',
    'place/long.txt',
  ]);
  const { stdout } = await world.cli('diff', session.sessionId, '--scope', 'tree');
  git('apply', '--cached', world.write('patch', stdout, { root: world.home }));
  expect(git('diff', '--name-only') + git('ls-files', '--others')).toBe('');
});

test('deleted files are not found, and a link to a folder opens as one', async ({ world }) => {
  repository(world, { 'src/kept.ts': '', 'src/gone.ts': '' });
  rmSync(join(world.project, 'src/gone.ts'));
  symlinkSync('src', join(world.project, 'link'));
  const session = await world.session('codex');
  const find = async (text: string) =>
    (await world.call('file.find', { cwd: world.project, text })).paths;
  expect([await find(''), await find('.ts')]).toEqual([['src/kept.ts'], ['src/kept.ts']]);
  world.write('new.ts', '');
  expect(await find('')).toEqual(['new.ts', 'src/kept.ts']);
  expect((await session.call('file.list', { path: '.' })).entries[0]).toEqual({
    name: 'link',
    isFolder: true,
  });
});

test('no worktree is left behind for a folder that the last commit lacks', async ({ world }) => {
  const git = repository(world, { 'a.txt': 'a' });
  world.write('new/b.txt', 'b');
  await expect(
    world.session('codex', { cwd: join(world.project, 'new'), worktree: true }),
  ).rejects.toThrow('Commit it first');
  expect(git('branch')).toBe('* main');
});

test('an image that is cut short never reaches the engine', async ({ world }) => {
  const whole = readFileSync(join(import.meta.dirname, '../../docs/screenshot.png'));
  const cut = Buffer.from(whole.subarray(0, 5000));
  // Its width and height, so that they are not the reason.
  for (const offset of [16, 20]) cut.writeUInt32BE(100, offset);
  const session = await world.session('claude');
  await expect(
    session.send('Look', { images: [{ mediaType: 'image/png', data: cut.toString('base64') }] }),
  ).rejects.toThrow('cut short');
});
