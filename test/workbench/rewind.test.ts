import {
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  chmodSync,
  truncateSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { gate, run, say, write } from '../../scripted/model.ts';
import { prompts } from '../control/steps.ts';
import { TestSession } from '../session.ts';
import { ENGINES, test } from '../world.ts';
import { filesOf, repository, turnThat } from './repository.ts';

const lines = (...changed: [number, string][]) =>
  Array.from({ length: 20 }, (_, index) => new Map(changed).get(index) ?? `line ${index}`).join(
    '\r\n',
  );

describe.for(ENGINES)('%s', (engine) => {
  test('a rewind takes back what the model knows and the files, and can be undone', async ({
    world,
  }) => {
    repository(world, { 'a.txt': 'a\n' });
    const session = await world.session(engine);
    await session.turn('First');
    const { operationId } = await session.send(
      world.model.script('Second', [write('b.txt', 'b\n')], [say('Written.')]),
    );
    await session.rest();
    await session.turn('Third');
    const whole = await session.story();

    expect((await world.cli('rewind', session.sessionId, operationId.slice(0, 8))).stdout).toMatch(
      /^b.txt \+0 −1 \(deleted\)\nRewound/,
    );
    expect([await session.story(), filesOf(world)]).toEqual([
      whole.slice(0, 2),
      { 'a.txt': 'a\n' },
    ]);
    await world.restart();
    await session.call('rewind.undo');
    expect([await session.story(), filesOf(world)]).toEqual([
      whole,
      { 'a.txt': 'a\n', 'b.txt': 'b\n' },
    ]);

    await session.call('rewind.apply', { rowId: operationId });
    await session.turn('Instead');
    expect(prompts(world)).toEqual(['First', 'Instead']);
    await world.restart();
    expect(await session.story()).toEqual([
      ...whole.slice(0, 2),
      'user: Instead',
      'assistant: echo: Instead',
    ]);
    await expect(session.call('rewind.undo')).rejects.toThrow('until the next message');
    expect((await world.call('session.list', {})).sessions).toHaveLength(1);

    await session.call('rewind.apply', { rowId: (await session.rows())[0].id });
    await session.turn('Afresh');
    expect([prompts(world), await session.story()]).toEqual([
      ['Afresh'],
      ['user: Afresh', 'assistant: echo: Afresh'],
    ]);
    await session.call('session.delete', { transcript: true });
    expect(readdirSync(join(world.env.REINS_HOME, 'checkpoints'))).toEqual([]);
  });

  test('a fork goes its own way, from any turn', async ({ world }) => {
    const session = await world.session(engine);
    for (const text of ['First', 'Second']) await session.turn(text);
    const [, , second] = await session.rows();
    const [early, whole] = await Array.fromAsync(
      [[second.id], []],
      async (row) =>
        new TestSession(world, (await world.cli('fork', session.sessionId, ...row)).stdout.trim()),
    );

    await early.turn('Other');
    expect(prompts(world)).toEqual(['First', 'Other']);
    expect(await early.story()).toEqual([
      'user: First',
      'assistant: echo: First',
      'user: Other',
      'assistant: echo: Other',
    ]);
    expect(await whole.story()).toEqual(await session.story());
    expect((await world.call('session.list', {})).sessions).toHaveLength(3);
  });

  test('without git a rewind says that it covers the conversation; a steer is no place to go back to', async ({
    world,
  }) => {
    const [session, held] = [await world.session(engine), gate()];
    await session.turn('First');
    const opener = await session.send(world.model.script('Work', [held, run('pwd')]));
    await held.reached;
    await expect(session.call('rewind.preview', { rowId: opener.operationId })).rejects.toThrow(
      'is running',
    );
    const steer = await session.send('Steer');
    await session.until(({ outbox }) => outbox[0]?.state === 'dispatched');
    held.open();
    await session.rest();
    await expect(session.call('rewind.apply', { rowId: steer.operationId })).rejects.toThrow(
      'did not begin a turn',
    );
    expect((await session.call('rewind.apply', { rowId: opener.operationId })).noFiles).toContain(
      'conversation only',
    );
  });
});

test.for([true, false])(
  'nothing of the person’s is lost, byte for byte (with commits: %s)',
  async (hasCommits, { world }) => {
    const start = {
      'shared.txt': lines(),
      'clash.txt': 'one\n',
      'старое имя.txt': '\uFEFFno newline',
      'gone.bin': new Uint8Array([0, 255, 13, 10]),
      '.gitignore': '.env\nbuild/\n',
      '.gitattributes': '* text=auto eol=lf\n',
    };
    const git = repository(world, hasCommits ? start : undefined);
    for (const [path, content] of Object.entries({
      ...start,
      '.env': 'secret',
      'notes.txt': 'untracked',
    }))
      world.write(path, content);
    git('add', 'notes.txt');
    const inProject = (path: string) => join(world.project, path);
    const [before, index] = [filesOf(world), readFileSync(inProject('.git/index'))];
    const session = await world.session('codex');

    const rowId = await turnThat(world, session, 'One', () => {
      world.write('shared.txt', lines([2, 'agent']));
      world.write('clash.txt', 'agent\n');
      world.write('.gitignore', 'build/\n');
      renameSync(inProject('старое имя.txt'), inProject('новое.txt'));
      rmSync(inProject('gone.bin'));
    });
    world.write('shared.txt', lines([2, 'agent'], [10, 'between']));
    await turnThat(world, session, 'Two', () => {
      world.write('shared.txt', lines([2, 'agent again'], [10, 'between']));
      world.write('new/deep.txt', 'agent');
    });
    const own = { 'clash.txt': 'mine\n', 'mine.txt': 'mine', 'build/out': 'built' };
    for (const [path, content] of Object.entries({
      ...own,
      'shared.txt': lines([2, 'agent again'], [10, 'between'], [18, 'after']),
    }))
      world.write(path, content);
    const stale = await session.call('rewind.preview', { rowId });
    world.write('late.txt', 'late');
    const last = filesOf(world);
    await expect(session.call('rewind.apply', { rowId, digest: stale.digest })).rejects.toThrow(
      'since the preview',
    );
    expect(filesOf(world)).toEqual(last);

    expect((await session.call('rewind.apply', { rowId })).conflicts).toEqual(['clash.txt']);
    expect(filesOf(world)).toEqual({
      ...before,
      ...own,
      'late.txt': 'late',
      'shared.txt': lines([10, 'between'], [18, 'after']),
    });
    expect(existsSync(inProject('new'))).toBe(false);
    await session.call('rewind.undo');
    expect(filesOf(world)).toEqual(last);
    expect([
      readFileSync(inProject('.git/index')),
      git('for-each-ref', '--format=%(refname)'),
    ]).toEqual([index, hasCommits ? 'refs/heads/main' : '']);
    expect((await world.call('session.list', {})).sessions).toHaveLength(1);
  },
);

test('a file that no checkpoint held before a turn is not deleted for looking new', async ({
  world,
  skip,
}) => {
  const git = repository(world, { '.gitignore': '.env\n', 'key.pem': 'key' });
  const inProject = (path: string) => join(world.project, path);
  const { birthtimeMs } = statSync(world.write('.env', 'the only copy'));
  if (birthtimeMs === 0) skip('This file system does not say when a file was made.');
  truncateSync(world.write('large.csv', 'rows'), 21_000_000);
  world.write('nested/work.txt', 'work');
  git('init', '--quiet', 'nested');
  chmodSync(inProject('key.pem'), 0o600);
  const session = await world.session('codex');
  const rowId = await turnThat(world, session, 'Tidy', () => {
    renameSync(inProject('.env'), inProject('env.txt'));
    truncateSync(inProject('large.csv'), 4);
    rmSync(inProject('nested/.git'), { recursive: true });
    world.write('key.pem', 'other');
    world.write('new.txt', 'new');
  });

  const { conflicts } = await session.call('rewind.apply', { rowId });
  expect(conflicts).toEqual(['env.txt', 'large.csv', 'nested/work.txt']);
  expect(filesOf(world)).toEqual({
    '.gitignore': '.env\n',
    'env.txt': 'the only copy',
    'key.pem': 'key',
    'large.csv': 'rows',
    'nested/work.txt': 'work',
  });
  expect(statSync(inProject('key.pem')).mode & 0o777).toBe(0o600);
});

test('a project in a subfolder is rewound alone, also when a folder became a link', async ({
  world,
}) => {
  const start = { 'app/lib/a.txt': 'a', 'app/b': 'b', 'other.txt': 'other' };
  repository(world, start);
  const cwd = join(world.project, 'app');
  const session = await world.session('codex', { cwd });
  const rowId = await turnThat(world, session, 'Move', () => {
    renameSync(join(cwd, 'lib'), join(cwd, 'shared'));
    symlinkSync('shared', join(cwd, 'lib'));
    rmSync(join(cwd, 'b'));
    world.write('app/b/c.txt', 'c');
    world.write('other.txt', 'outside');
  });
  expect((await session.call('rewind.apply', { rowId })).conflicts).toEqual([]);
  expect([filesOf(world), world.log]).toEqual([{ ...start, 'other.txt': 'outside' }, '']);
});

test('a rewind says so when git ignores the whole project', async ({ world }) => {
  repository(world, { '.gitignore': 'scratch/\n' });
  world.write('scratch/a.txt', 'a');
  const session = await world.session('codex', { cwd: join(world.project, 'scratch') });
  const rowId = await turnThat(world, session, 'Edit', () => world.write('scratch/a.txt', 'b'));
  expect((await session.call('rewind.preview', { rowId })).noFiles).toContain('conversation only');
});
