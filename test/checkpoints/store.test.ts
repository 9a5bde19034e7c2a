import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { describe, expect } from 'vitest';
import { run, say, write } from '../../scripted/model.ts';
import { eventually, prompts } from '../control/steps.ts';
import { filesOf, repository, turnOf, turnThat } from '../workbench/repository.ts';
import { ENGINES, test } from '../world.ts';
import { dotfiles, storedIn, storeOf } from './stored.ts';

describe.for(ENGINES)('%s', (engine) => {
  test('in a home of dotfiles, engines’ folders and secrets are neither kept nor rewound', async ({
    world,
  }) => {
    const inHome = dotfiles(world);
    const [session, other] = [
      await world.session(engine, { cwd: world.home }),
      await world.session(engine),
    ];
    const rowId = await turnThat(world, session, 'Tidy', async () => {
      inHome('.bashrc', 'alias c=d\n');
      inHome('.ssh/known_hosts', 'SECRET hosts');
      await other.turn('SECRET of another session');
    });

    const { files, left } = await session.call('rewind.apply', { rowId });
    expect([files.map(({ path }) => path), left]).toEqual([
      ['.bashrc'],
      [{ path: '.ssh/known_hosts', reason: 'not-kept' }],
    ]);
    expect(storedIn(world)).not.toMatch(/SECRET|\.codex|\.claude|\.reins/);
    await other.turn('Still there?');
    expect(prompts(world)).toEqual(['SECRET of another session', 'Still there?']);
  });
});

test('a file that grows past the limit is no longer stored, and is left', async ({ world }) => {
  repository(world, { 'data.csv': 'rows\n' });
  const session = await world.session('codex');
  const resize = (size: number) =>
    turnThat(world, session, `Make it ${size}`, () =>
      truncateSync(join(world.project, 'data.csv'), size),
    );
  const rowId = await resize(100e6);
  await resize(101e6);
  expect(storedIn(world).length).toBeLessThan(10_000);
  expect((await session.call('changes.get', { scope: 'session' })).files).toEqual([]);
  expect(await session.call('rewind.apply', { rowId })).toMatchObject({
    files: [],
    left: [{ path: 'data.csv', reason: 'not-kept' }],
  });
});

test('checkpoints older than 90 days are pruned, and newer ones still work', async ({ world }) => {
  repository(world, { 'a.txt': 'oldest version' });
  const session = await world.session('codex');
  const old = await turnThat(world, session, 'One', () => world.write('a.txt', 'middle version'));
  const recent = await turnThat(world, session, 'Two', () => world.write('a.txt', 'last version'));
  await world.stop();
  {
    using db = new DatabaseSync(join(world.env.REINS_HOME, 'appdata.db'));
    db.prepare('UPDATE turns SET began = began - 91 * 86400000 WHERE rowId = ?').run(old);
  }
  await world.start();
  await eventually(() => !storedIn(world).includes('oldest version'));
  expect((await session.call('rewind.preview', { rowId: old })).noFiles).toContain('long ago');
  await session.call('rewind.apply', { rowId: recent });
  expect(filesOf(world)).toEqual({ 'a.txt': 'middle version' });
});

test('checkpoints of a newer Reins are refused and left alone, and messages still run', async ({
  world,
}) => {
  repository(world, { 'a.txt': 'a' });
  const session = await world.session('codex');
  const rowId = await turnThat(world, session, 'One', () => world.write('a.txt', 'b'));
  await world.stop();
  writeFileSync(join(storeOf(world), 'reins-format'), '3\n');
  const stored = storedIn(world);
  await world.start();
  await expect(session.call('rewind.apply', { rowId })).rejects.toThrow('from a newer Reins');
  await turnThat(world, session, 'Two', () => world.write('a.txt', 'c'));
  await session.call('session.delete');
  expect(storedIn(world)).toBe(stored);
});

test('an empty `.git` folder does not pass for a repository, above a project or inside one', async ({
  world,
}) => {
  const work = (name: string) => world.model.script(name, [write(name, 'made\n')], [say('Ok.')]);
  mkdirSync(join(world.home, '.git'));
  const outside = await world.session('claude');
  const first = await turnOf(outside, work('a.txt'));
  expect((await outside.call('rewind.preview', { rowId: first })).noFiles).toContain(
    'not in a git',
  );

  repository(world, { 'app/src/b.txt': 'b' });
  mkdirSync(join(world.project, 'app/.git'));
  const inside = await world.session('claude', { cwd: join(world.project, 'app/src') });
  await inside.call('rewind.apply', { rowId: await turnOf(inside, work('c.txt')) });
  expect(readdirSync(join(world.project, 'app/src'))).toEqual(['b.txt']);
});

test.runIf(process.platform === 'linux')(
  'a deleted file with a Latin-1 name is in the diff, and comes back',
  async ({ world }) => {
    const name = Buffer.from(join(world.project, 'café.txt'), 'latin1');
    writeFileSync(name, 'crème\n');
    repository(world, {});
    const session = await world.session('codex');
    const rowId = await turnOf(
      session,
      world.model.script('Delete', [run('rm caf*')], [say('Ok.')]),
    );
    expect(existsSync(name)).toBe(false);
    expect((await session.call('changes.get', { scope: 'turn' })).files).toMatchObject([
      { change: 'delete', hunks: '@@ -1 +0,0 @@\n-crème\n' },
    ]);
    await session.call('rewind.apply', { rowId });
    expect(readFileSync(name, 'utf8')).toBe('crème\n');
  },
);

test('checkpoints begin afresh when their folder is deleted under a running daemon', async ({
  world,
}) => {
  repository(world, { 'a.txt': 'a' });
  const session = await world.session('codex');
  const first = await turnThat(world, session, 'One', () => world.write('a.txt', 'b'));
  rmSync(storeOf(world), { recursive: true });
  const second = await turnThat(world, session, 'Two', () => world.write('a.txt', 'c'));
  expect((await session.call('rewind.preview', { rowId: first })).conflicts).toEqual(['a.txt']);
  await session.call('rewind.apply', { rowId: second });
  expect(filesOf(world)).toEqual({ 'a.txt': 'b' });
});
