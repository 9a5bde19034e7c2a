import { existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { gate, say, write } from '../../scripted/model.ts';
import { eventually, prompts } from '../control/steps.ts';
import { paired, relayFor } from '../remote/remote-world.ts';
import { TestSession } from '../session.ts';
import { ENGINES, test } from '../world.ts';
import { filesOf, repository, turnThat } from './repository.ts';

test('changes show by turn, session and tree, with renames, images and huge files', async ({
  world,
}) => {
  const image = (shade: number) => new Uint8Array([137, 80, 78, 71, 0, shade]);
  const git = repository(world, {
    'a.txt': 'a\r\n',
    'old name.txt': 'moved\n',
    'logo.png': image(1),
  });
  const session = await world.session('claude');
  const get = async (scope, paths?) => (await session.call('changes.get', { scope, paths })).files;
  await turnThat(world, session, 'One', () => {
    renameSync(join(world.project, 'old name.txt'), join(world.project, 'ü.txt'));
    world.write('logo.png', image(2));
    world.write('huge.txt', 'line\n'.repeat(20_000));
  });
  world.write('mine.txt', 'mine\n');
  await turnThat(world, session, 'Two', () => world.write('a.txt', 'a\r\nb'));

  expect(await get('turn')).toMatchObject([
    { path: 'a.txt', added: 1, hunks: '@@ -1 +1,2 @@\n a\r\n+b\n\\ No newline at end of file\n' },
  ]);
  const [, huge, logo, moved, ...others] = await get('session');
  expect([huge.hunks, logo.binary, moved.movedTo, others]).toEqual([undefined, true, 'ü.txt', []]);
  expect((await get('session', ['huge.txt']))[1].hunks).toHaveLength(120_020);
  expect(
    (await session.call('changes.image', { path: logo.path, blob: logo.blobs.before })).data,
  ).toBe(Buffer.from(image(1)).toString('base64'));
  expect((await get('tree')).map(({ path }) => path)).toEqual([
    'a.txt',
    'huge.txt',
    'logo.png',
    'mine.txt',
    'old name.txt',
  ]);
  expect((await world.cli('diff', session.sessionId)).stdout).toContain(
    '--- /dev/null\n+++ b/huge.txt\n@@ -0,0 +1,20000 @@\n+line\n',
  );
  expect(git('diff', '--cached')).toBe('');

  await (await world.session('codex')).call('session.delete');
  expect(await get('session')).toHaveLength(4);
});

test('files are staged, discarded, committed and pushed, from a repository with no commits on', async ({
  world,
}) => {
  const git = repository(world);
  git('init', '--quiet', '--bare', '../remote.git');
  git('remote', 'add', 'origin', '../remote.git');
  for (const name of ['a.txt', '*.txt', '-b.txt']) world.write(name, name);
  const session = await world.session('codex');
  const staged = async () =>
    (await session.call('changes.get', { scope: 'tree' })).files.map(
      (file) => `${file.path} ${file.staged}`,
    );
  await session.call('git.stage', { paths: ['a.txt', '*.txt'], staged: true });
  await session.call('git.stage', { paths: ['*.txt'], staged: false });
  expect(await staged()).toEqual(['*.txt undefined', '-b.txt undefined', 'a.txt all']);
  await session.call('git.discard', { paths: ['*.txt'] });
  await session.call('git.commit', { message: '#1: --amend $(true)' });
  await session.call('git.push');
  expect(git('log', 'origin/main', '--format=%s', '--name-only')).toBe(
    '#1: --amend $(true)\n\na.txt',
  );

  rmSync(join(world.project, 'a.txt'));
  await session.call('git.discard', { paths: ['a.txt'] });
  expect(filesOf(world)).toEqual({ 'a.txt': 'a.txt', '-b.txt': '-b.txt' });
  await expect(session.call('git.commit', { message: 'Nothing' })).rejects.toThrow(
    'nothing added to commit',
  );
});

test('a repository’s programs run only for a commit in a trusted folder, and never again after a crash', async ({
  world,
}) => {
  const git = repository(world, { 'a.txt': 'a', '.gitattributes': '*.txt filter=spy diff=spy\n' });
  const ran = join(world.home, 'ran');
  const spy = world.write('spy', `#!/bin/sh\ntouch ${ran}; cat\n`, {
    root: world.home,
    mode: 0o755,
  });
  for (const name of ['filter.spy.clean', 'diff.spy.textconv', 'diff.external'])
    git('config', name, spy);
  git('config', 'core.fsmonitor', `touch ${ran}; false`);
  world.write(
    '.git/hooks/pre-commit',
    `#!/bin/sh\necho >> ${ran}.hook; kill -9 $(cat ${world.home}/pid); exit 1\n`,
    { mode: 0o755 },
  );
  const session = await world.session('codex');
  world.write('a.txt', 'changed');
  world.write('b.txt', 'new');
  await world.call('session.prepare', { engine: 'claude', cwd: world.project });
  expect((await session.call('changes.get', { scope: 'tree' })).files).toHaveLength(2);
  await world.call('file.find', { cwd: world.project, text: 'a' });
  await expect(session.call('git.commit', { message: 'No', all: true })).rejects.toMatchObject({
    code: 'untrusted',
  });
  expect(existsSync(ran)).toBe(false);

  await world.call('project.trust', { cwd: world.project, trusted: true });
  world.write('pid', String(world.daemon.pid), { root: world.home });
  const outcome = session
    .call('git.commit', { message: 'Yes', all: true })
    .catch((error) => error.message);
  await eventually(() => world.daemon.signalCode);
  await world.start();
  expect(await outcome).toContain('not done again');
  expect([existsSync(ran), readFileSync(`${ran}.hook`, 'utf8')]).toEqual([true, '\n']);
});

describe.for(ENGINES)('%s', (engine) => {
  test('a session works in its own worktree, after its set-up; uncommitted work keeps it', async ({
    world,
  }) => {
    const git = repository(world, { 'a.txt': 'a' });
    world.write('.env', 'secret');
    await world.start();
    await world.call('project.setUp', {
      cwd: world.project,
      command: 'cp "$REINS_PROJECT/.env" . && echo ready',
    });
    const session = await world.session(engine, { worktree: true });
    const { cwd } = (
      await session.turn(world.model.script('Write', [write('b.txt', 'b\n')], [say('Written.')]))
    ).session;
    expect((await session.rows()).slice(0, 2)).toMatchObject([
      { kind: 'command', output: 'ready\n' },
      { kind: 'user' },
    ]);
    expect([existsSync(join(cwd, 'b.txt')), existsSync(join(world.project, 'b.txt'))]).toEqual([
      true,
      false,
    ]);

    await expect(session.call('worktree.remove')).rejects.toThrow('uncommitted work');
    const { commit } = await session.call('git.commit', { message: 'Work', all: true });
    world.write('.git/info/exclude', 'notes/\n');
    world.write('notes/plan.txt', 'mine', { root: cwd });
    await expect(session.call('worktree.remove')).rejects.toThrow(/ignored files: .*notes\//);
    await session.call('worktree.remove', { deleteIgnored: true });
    expect([existsSync(cwd), git('branch', '--contains', commit)]).toEqual([
      false,
      expect.stringMatching(/^reins\//),
    ]);
    await expect(session.call('changes.get', { scope: 'tree' })).rejects.toThrow('does not exist');
  });

  test('skills are listed, files are attached, and the context is gauged', async ({ world }) => {
    world.write('skills/tidy/SKILL.md', '---\nname: tidy\ndescription: Tidies up\n---\nTidy.', {
      root: join(world.home, `.${engine}`),
    });
    const session = await world.session(engine);
    const { commands } = await world.call('engine.commands', { engine, cwd: world.project });
    expect(commands.find(({ name }) => name === 'tidy')?.description).toContain('Tidies up');

    await world.cli(
      'send',
      session.sessionId,
      'Read it',
      '--file',
      world.write('my report.pdf', 'content'),
      '--wait',
    );
    const path = /^Read it\n\nAttached: (.*)$/.exec(prompts(world)[0])[1];
    expect(readFileSync(path, 'utf8')).toBe('content');
    const { context } = await session.rest();
    expect([context.used >= 12_000, context.size > 100_000]).toEqual([true, true]);
    await session.call('session.delete');
    expect(existsSync(path)).toBe(false);
  });
});

test('two running sessions that edit one file are warned', async ({ world }) => {
  const held = gate();
  const [first, second] = [await world.session('claude'), await world.session('codex')];
  await first.send(world.model.script('Mine', [write('a.txt', '1\n')], [held]));
  await held.reached;
  await second.send(world.model.script('Yours', [write('a.txt', '2\n')], [held]));
  const { overlaps } = await second.until((detail) => detail.overlaps.length > 0 && detail);
  expect(overlaps).toEqual([{ path: join(world.project, 'a.txt'), title: 'Mine' }]);
});

test('files are found, listed and opened in an editor, inside the project only', async ({
  world,
}) => {
  world.env.REINS_EDITOR = world.write('code', `#!/bin/sh\necho "$@" > ${world.home}/edited\n`, {
    root: world.home,
    mode: 0o755,
  });
  for (const path of ['src/session-view.ts', 'node_modules/x/session-view.ts', 'b.md'])
    world.write(path, '');
  const session = await world.session('codex');
  expect(await world.call('file.find', { cwd: world.project, text: 'sesvw' })).toEqual({
    paths: ['src/session-view.ts'],
  });
  expect((await session.call('file.list', { path: '.' })).entries.map(({ name }) => name)).toEqual([
    'node_modules',
    'src',
    'b.md',
  ]);
  await expect(session.call('file.list', { path: '..' })).rejects.toThrow('outside the project');
  await session.call('file.edit', { path: 'b.md', line: 3 });
  await expect
    .poll(() => readFileSync(join(world.home, 'edited'), 'utf8'))
    .toBe(`--goto ${world.project}/b.md:3\n`);
});

test('a remote device gets the terminal only while the owner allows it', async ({ world }) => {
  await relayFor(world);
  const phone = await paired(world);
  const remote = new TestSession(phone, (await world.session('codex')).sessionId);
  const open = () => remote.call('terminal.open', { columns: 80, rows: 24 });
  await expect(open()).rejects.toMatchObject({ code: 'forbidden' });
  await world.call('device.change', { deviceId: phone.deviceId, terminal: true });
  const { terminalId } = await open();
  await phone.client.call('terminal.write', { terminalId, text: 'stty size\r' });
  await expect
    .poll(async () => (await phone.client.call('terminal.read', { terminalId, offset: 0 })).text)
    .toContain('24 80');
  await world.call('device.change', { deviceId: phone.deviceId, terminal: false });
  await expect(phone.client.call('terminal.read', { terminalId, offset: 0 })).rejects.toMatchObject(
    { code: 'forbidden' },
  );
});
