import { appendFileSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { edit, gate, meanwhile, run, say, subagent, write } from '../../scripted/model.ts';
import type { Restoration } from '../../src/protocol/changes.ts';
import {
  betweenTools,
  commandDuring,
  filesOf,
  repository,
  turnOf,
} from '../workbench/repository.ts';
import { ENGINES, test } from '../world.ts';

const TEXT = 'one\ntwo\nthree\nfour\nfive\nsix\nseven\n';
/** Both engines ask before they run this. */
const asking = (command: string) => run(`node -e 0; ${command}`, { escalate: true });
const reasons = ({ left }: Restoration) =>
  Object.fromEntries(left.map(({ path, reason }) => [path, reason]));

describe.for(ENGINES)('%s', (engine) => {
  test('what the person and another session do during an approval is listed and left', async ({
    world,
  }) => {
    repository(world, { 'shared.txt': TEXT, 'mine.txt': 'old\n', 'gone.txt': 'gone\n' });
    const [session, other] = [await world.session(engine), await world.session('codex')];
    const prompt = world.model.script(
      'Work',
      [edit('shared.txt', 'one', 'ONE')],
      [asking('echo made > made.txt; sed -i s/seven/SEVEN/ shared.txt')],
      [say('Done.')],
    );
    const rowId = await turnOf(session, prompt, async () => {
      await other.turn(
        world.model.script('Other', [write('theirs.txt', 'theirs\n')], [say('Ok.')]),
      );
      world.write('shared.txt', TEXT.replace('one', 'ONE').replace('four', 'mine'));
      world.write('mine.txt', 'new\n');
      rmSync(join(world.project, 'gone.txt'));
    });

    const { files } = await session.call('changes.get', { scope: 'turn' });
    expect(files.map(({ path, added }) => `${path} +${added}`)).toEqual([
      'made.txt +1',
      'shared.txt +2',
    ]);
    const { stdout } = await world.cli('rewind', session.sessionId, rowId);
    for (const path of ['gone.txt', 'mine.txt', 'theirs.txt'])
      expect(stdout).toContain(`${path} stays as it is. Changed by you or another program.`);
    expect(filesOf(world)).toEqual({
      'shared.txt': TEXT.replace('four', 'mine'),
      'mine.txt': 'new\n',
      'theirs.txt': 'theirs\n',
    });
  });

  test('what the person saves while the model thinks survives a command that overwrites it', async ({
    world,
  }) => {
    const git = repository(world, { 'a.txt': 'a\n', 'b.txt': 'b\n' });
    const session = await world.session(engine);
    const own = { 'a.txt': 'my a\n', 'b.txt': 'my b\n', 'new/c.txt': 'my c\n' };
    const save = meanwhile(() =>
      betweenTools(world, session, () => {
        for (const [path, text] of Object.entries(own)) world.write(path, text);
      }),
    );
    const command = run('echo agent >> a.txt; echo b > b.txt; rm new/c.txt');
    const rowId = await turnOf(session, world.model.script('Work', [save, command], [say('Ok.')]));
    expect(git('status', '--short')).toBe('M a.txt');
    await session.call('rewind.apply', { rowId });
    expect(filesOf(world)).toEqual(own);
  });

  test('a switch of branches stays, during an approval or during a command', async ({ world }) => {
    const git = repository(world, { 'a.txt': 'main\n' });
    for (const branch of ['second', 'third']) {
      git('checkout', '--quiet', '-b', branch);
      for (const path of ['a.txt', `${branch}.txt`]) world.write(path, `${branch}\n`);
      git('add', '.');
      git('commit', '--quiet', '-m', branch);
    }
    git('checkout', '--quiet', 'main');
    const session = await world.session(engine);
    const first = world.model.script('Ask', [asking('echo made > made.txt')], [say('Ok.')]);
    const rowId = await turnOf(session, first, () => git('checkout', '--quiet', 'second'));
    const during = commandDuring(world, () => git('checkout', '--quiet', 'third'));
    await turnOf(session, world.model.script('Wait', during, [say('Ok.')]));

    expect(reasons(await session.call('rewind.apply', { rowId }))).toEqual({
      'a.txt': 'unsure',
      'second.txt': 'not-agent',
      'third.txt': 'unsure',
    });
    expect([git('status', '--short'), git('branch', '--show-current')]).toEqual(['', 'third']);
  });

  test('what another session writes while a command runs is left', async ({ world }) => {
    repository(world, { 'a.txt': 'a\n' });
    const [session, other] = [await world.session(engine), await world.session(engine)];
    world.model.script(
      'Other',
      [write('edited.txt', 'e\n')],
      [run('echo r > ran.txt')],
      [say('Ok.')],
    );
    const during = commandDuring(world, () => turnOf(other, 'Other'));
    const rowId = await turnOf(session, world.model.script('Wait', during, [say('Ok.')]));
    const { files, ...rewound } = await session.call('rewind.apply', { rowId });
    expect([files, reasons({ files, ...rewound })]).toEqual([
      [],
      { 'edited.txt': 'not-agent', 'ran.txt': 'unsure' },
    ]);
  });

  test('a subagent’s work is the agent’s, and what changes beside a background command is not', async ({
    world,
  }) => {
    repository(world, { 'a.txt': 'a\n' });
    const session = await world.session(engine);
    world.model.script(
      'Help',
      [write('edited.txt', 'e\n')],
      [run('touch ran.txt')],
      [say('Helped.')],
    );
    const held = gate();
    const prompt = world.model.script(
      'Work',
      [subagent('Help')],
      [run('sleep 600', { background: true })],
      [held, say('Serving.')],
    );
    const turn = turnOf(session, prompt);
    await held.reached;
    await betweenTools(world, session, () => world.write('mine.txt', 'mine\n'));
    await session.call('session.stop');
    held.open();
    await session.call('rewind.apply', { rowId: await turn });
    expect(filesOf(world)).toEqual({ 'a.txt': 'a\n', 'mine.txt': 'mine\n' });
  });

  test('after a crash, the agent’s finished work is still told from the person’s', async ({
    world,
  }) => {
    repository(world, { 'a.txt': 'a\n' });
    const [session, held] = [await world.session(engine), gate()];
    const { operationId } = await session.send(
      world.model.script('Work', [write('made.txt', 'made\n')], [held, say('Ok.')]),
    );
    await held.reached;
    await session.row(({ kind, status }) => kind === 'edit' && status === 'done');
    await world.stop('SIGKILL');
    world.write('mine.txt', 'mine\n');
    await world.start();
    await session.rest();
    expect(reasons(await session.call('rewind.apply', { rowId: operationId }))).toEqual({
      'mine.txt': 'unsure',
    });
    expect(filesOf(world)).toEqual({ 'a.txt': 'a\n', 'mine.txt': 'mine\n' });
  });
});

test('a command that Codex’s sandbox stops half-way is the agent’s too', async ({ world }) => {
  repository(world, { 'a.txt': 'a\n' });
  const session = await world.session('codex');
  const command = run(`echo made > made.txt; touch ${world.home}/outside`);
  const rowId = await turnOf(session, world.model.script('Work', [command], [say('Ok.')]));
  expect(filesOf(world)).toHaveProperty(['made.txt']);
  await session.call('rewind.apply', { rowId });
  expect(filesOf(world)).toEqual({ 'a.txt': 'a\n' });
});

test('Codex’s edits outside its sandbox are the agent’s, although they are done at once', async ({
  world,
}) => {
  repository(world, { 'a.txt': 'a\n' });
  const session = await world.session('codex', { level: 'never-ask' });
  const edits = Array.from({ length: 12 }, (_, n) => [write(`${n}.txt`, `${n}\n`)]);
  const rowId = await turnOf(session, world.model.script('Work', ...edits, [say('Ok.')]));
  expect(Object.keys(filesOf(world))).toHaveLength(13);
  await session.call('rewind.apply', { rowId });
  expect(filesOf(world)).toEqual({ 'a.txt': 'a\n' });
});

test('a folder that the person moves during an approval stays where they put it', async ({
  world,
}) => {
  repository(world, { 'old/deep/a.txt': 'a\n', 'junk/b.txt': 'b\n' });
  const session = await world.session('codex');
  const prompt = world.model.script('Work', [asking('echo made > made.txt')], [say('Ok.')]);
  const rowId = await turnOf(session, prompt, () => {
    renameSync(join(world.project, 'old'), join(world.project, 'new'));
    renameSync(join(world.project, 'junk'), join(world.home, 'trash'));
  });
  await session.call('rewind.apply', { rowId });
  expect(filesOf(world)).toEqual({ 'new/deep/a.txt': 'a\n' });
});

test.runIf(process.platform === 'linux')(
  'what the person saves during an approval stays in a project that is too large to watch',
  { timeout: 180_000 },
  async ({ world }) => {
    const deep = Array.from({ length: 400 }, (_, n) => [`${n}/${'d/'.repeat(20)}file`, '']);
    repository(world, { ...Object.fromEntries(deep), 'last/a.txt': 'a\n' });
    const session = await world.session('codex');
    const prompt = world.model.script('Work', [asking('echo agent >> last/a.txt')], [say('Ok.')]);
    const rowId = await turnOf(session, prompt, () => world.write('last/a.txt', 'mine\n'));
    await session.call('rewind.apply', { rowId });
    expect(readFileSync(join(world.project, 'last/a.txt'), 'utf8')).toBe('mine\n');
  },
);

test('a file that the agent moved stays if the person has taken its old name', async ({
  world,
}) => {
  repository(world, { 'a.txt': 'the only copy\n' });
  const session = await world.session('codex');
  const prompt = world.model.script('Move', [run('mv a.txt b.txt')], [say('Ok.')]);
  const rowId = await turnOf(session, prompt);
  world.write('a.txt', 'mine\n');
  await session.call('rewind.apply', { rowId });
  expect(filesOf(world)).toEqual({ 'a.txt': 'mine\n', 'b.txt': 'the only copy\n' });
});

test('the Session tab has none of the lines that the person wrote between two turns', async ({
  world,
}) => {
  repository(world, { 'a.txt': 'start\n' });
  const session = await world.session('codex');
  const append = (line: string) =>
    turnOf(session, world.model.script(line, [run(`echo ${line} >> a.txt`)], [say('Ok.')]));
  await append('first');
  appendFileSync(join(world.project, 'a.txt'), 'mine\n');
  await append('second');
  const hunks = async (scope) => (await session.call('changes.get', { scope })).files[0].hunks;
  expect(await hunks('session')).toBe('@@ -1,2 +1,4 @@\n start\n+first\n mine\n+second\n');
  expect(await hunks('turn')).toBe('@@ -1,3 +1,4 @@\n start\n first\n mine\n+second\n');
});

test('what a rewind replaced can be read and put back after the next message', async ({
  world,
}) => {
  repository(world, { 'app/a.txt': TEXT });
  const session = await world.session('codex', { cwd: join(world.project, 'app') });
  const replies = [[edit('a.txt', 'one', 'ONE')], [write('b.txt', 'b\n')], [say('Ok.')]];
  const rowId = await turnOf(session, world.model.script('Work', ...replies));
  const rewind = (...args: string[]) => world.cli('--json', 'rewind', session.sessionId, ...args);
  const [{ digest }] = (await rewind(rowId, '--preview')).json;
  expect((await rewind(rowId, '--digest', 'stale')).json[0].error.code).toBe('conflict');
  await rewind(rowId, '--digest', digest);
  await session.turn('Next');
  world.write('app/a.txt', TEXT.replace('seven', 'mine'));

  const [{ number, folder }] = (await rewind('--list')).json;
  expect(readFileSync(join(folder, 'b.txt'), 'utf8')).toBe('b\n');
  await rewind('--put-back', String(number));
  expect(filesOf(world)).toEqual({
    'app/a.txt': TEXT.replace('one', 'ONE').replace('seven', 'mine'),
    'app/b.txt': 'b\n',
  });
  await session.call('session.delete');
  expect(() => readFileSync(join(folder, 'b.txt'))).toThrow('ENOENT');
});
