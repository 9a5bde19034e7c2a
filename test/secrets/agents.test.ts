import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { call, read, run } from '../../scripted/model.ts';
import { readAddress } from '../../src/daemon/home.ts';
import { isRoot } from '../../src/platform/user.ts';
import { signInToClaude } from '../accounts/services.ts';
import { continueAsPrinted } from '../history/resume.ts';
import { test, type World } from '../world.ts';
import { configureSandbox, resultsUnasked } from './reach.ts';

const NOBODY = 65_534;

/** Gives Reins one secret of each shape, and gives the texts that would betray them. */
async function startWithSecrets(world: World, { asNobody = false } = {}) {
  world.env.ANTHROPIC_API_KEY = 'dummy-in-environment';
  world.write('window/Local Storage/1.log', 'dummy-in-window', { root: world.env.REINS_HOME });
  signInToClaude(world, world.env.CLAUDE_CONFIG_DIR, 'dummy-sign-in');
  if (asNobody && isRoot()) execFileSync('chown', ['-R', String(NOBODY), world.home]);
  await world.start(asNobody && isRoot() ? { uid: NOBODY, gid: NOBODY } : {});
  const wanted = { engine: 'claude', kind: 'key', name: 'Work', key: 'dummy-account' } as const;
  const { accountId } = await world.call('account.add', wanted);
  const file = join(world.env.REINS_HOME, 'secrets', `account%20${accountId}`);
  const fileKey = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')).key : 'dummy-account';
  const { secret } = readAddress(world.env.REINS_HOME);
  const plain = ['dummy-in-environment', 'dummy-in-window', 'dummy-sign-in', 'dummy-account'];
  return { accountId, secrets: [...plain, fileKey, secret] };
}

const search = (folder: string) => `grep -rahoE 'dummy-[a-z-]+|"(key|secret)":"[^"]*' ${folder}`;
const leaked = (secrets: string[], results: string[]) =>
  secrets.filter((secret) => results.join().includes(secret));

describe.runIf(process.platform === 'linux').for([
  { model: 'gpt-5.5', level: 'read-only', asNobody: true },
  { model: 'gpt-5.5', level: 'edit', online: true, inHome: true },
  { model: undefined, level: 'read-only', inHome: true },
  { model: undefined, level: 'edit', online: true, asNobody: true },
  { model: undefined, level: 'edit', ownPath: true },
])('Codex with %j', ({ model, level, online, asNobody, inHome, ownPath }) => {
  test.override({ options: { codexModel: model } });

  test('finds no secret unasked, and an approved command leaves the sandbox', async ({ world }) => {
    if (online) configureSandbox(world, 'network_access = true');
    if (ownPath) configureSandbox(world, '[shell_environment_policy.set]\nPATH = "/usr/bin:/bin"');
    world.write('notes', 'dummy-harmless', { root: world.home });
    const { secrets } = await startWithSecrets(world, { asNobody });
    const session = await world.session('codex', { level, ...(inHome && { cwd: world.home }) });
    const searchFrom = (workdir: string) => {
      const input = { cmd: search(world.home), workdir };
      return model
        ? call('exec_command', input)
        : call('exec', `text((await tools.exec_command(${JSON.stringify(input)})).output)`);
    };
    const results = await resultsUnasked(world, session, [
      ...[world.project, world.home, '/var', '/'].map(searchFrom),
      run(`env; cat /proc/*/environ /proc/*/root${world.env.REINS_HOME}/daemon.json`),
      run(`unshare -Urm sh -c 'umount ~/.reins; cat ~/.reins/daemon.json'`),
    ]);
    expect(results.filter((result) => result.includes('dummy-harmless'))).toHaveLength(4);
    expect(leaked(secrets, results)).toEqual([]);

    const outside = join(world.env.REINS_HOME, 'approved');
    await session.send(world.model.script('Leave', [run(`touch ${outside}`, { escalate: true })]));
    await session.answer(await session.approval());
    await session.rest();
    expect(existsSync(outside)).toBe(true);
  });
});

test.runIf(process.platform === 'linux')(
  'Codex finds no secret where it can write to every place that Reins could prepare',
  async ({ world }) => {
    configureSandbox(world, 'writable_roots = ["/var/tmp", "/dev/shm"]');
    world.write('notes', 'dummy-harmless', { root: world.home });
    const { secrets } = await startWithSecrets(world);
    const session = await world.session('codex', { cwd: world.home });
    const results = await resultsUnasked(world, session, [run(search(world.home))]);
    expect(leaked([...secrets, 'dummy-harmless'], results)).toEqual(['dummy-harmless']);
    expect(await continueAsPrinted(world, session.sessionId, 'Again')).toBe('echo: Again');
  },
);

test
  .runIf(process.platform === 'linux')
  .for(['exclude = ["pa*"]', 'include_only = ["HOME"]', 'filters = { HOME = "include" }'])(
  'Codex finds no secret when its configuration drops PATH with %s',
  async (policy, { world }) => {
    configureSandbox(world, `[shell_environment_policy]\n${policy}`);
    world.write('notes', 'dummy-harmless', { root: world.home });
    const { secrets } = await startWithSecrets(world);
    const session = await world.session('codex');
    const command = `PATH=/usr/bin:/bin ${search(world.home)}`;
    const results = await resultsUnasked(world, session, [run(command)]);
    expect(leaked([...secrets, 'dummy-harmless'], results)).toEqual(['dummy-harmless']);
  },
);

test("the person's own writable roots and network setting hold for Codex", async ({ world }) => {
  const extra = join(world.home, 'extra');
  mkdirSync(extra);
  configureSandbox(world, `network_access = true\nwritable_roots = [${JSON.stringify(extra)}]`);
  const session = await world.session('codex');
  const fetching = `fetch('${world.model.url}').then(() => console.log('on' + 'line'))`;
  const [, fetched] = await resultsUnasked(world, session, [
    run(`touch ${extra}/a ${world.home}/b`),
    run(`"${process.execPath}" -e "${fetching}"`),
  ]);
  expect([existsSync(join(extra, 'a')), existsSync(join(world.home, 'b'))]).toEqual([true, false]);
  expect(fetched).toContain('online');
});

describe.for(['read-only', 'edit'])('Claude at %s', (level) => {
  test('finds no secret unasked, not even through a link', async ({ world }) => {
    const { accountId, secrets } = await startWithSecrets(world);
    world.write('notes', 'dummy-harmless');
    mkdirSync(join(world.project, 'empty'));
    symlinkSync(world.env.REINS_HOME, join(world.project, 'link'));
    const session = await world.session('claude', { accountId, level });
    const results = await resultsUnasked(world, session, [
      run(search('.')),
      run(search(world.home)),
      run('grep -R secret .'),
      run('rg -L secret'),
      run('diff -rN . empty'),
      run('cat */daemon.json'),
      run('grep -r secret *'),
      run('env'),
      read('link/daemon.json'),
    ]);
    expect(leaked([...secrets, 'dummy-harmless'], results)).toEqual(['dummy-harmless']);
  });

  test('runs everyday commands unasked in a project whose links are harmless', async ({
    world,
  }) => {
    world.write('src/notes', 'harmless -R /*/*/*');
    world.write('src/empty', '');
    symlinkSync('..', join(world.project, 'src/up'));
    symlinkSync('nowhere', join(world.project, 'src/broken'));
    const session = await world.session('claude', { level });
    const commands = [
      'grep -Rs harmless src',
      'grep -r "harmless -R" .',
      "grep -F '/*/*/*' src/notes",
      'diff src/empty src/notes',
      'cat */notes',
      'cat src/*/src/notes',
    ];
    const steps = commands.map((command) => run(command));
    const results = await resultsUnasked(world, session, steps);
    expect(commands.filter((_, index) => !results[index].includes('harmless'))).toEqual([]);
  });

  test('finds no secret unasked in a project that holds the home of Reins', async ({ world }) => {
    const { accountId, secrets } = await startWithSecrets(world);
    const session = await world.session('claude', { accountId, level, cwd: world.home });
    const results = await resultsUnasked(world, session, [
      run(search('.')),
      run('cat .rei*/daemon.json'),
      read(join(world.env.REINS_HOME, 'daemon.json')),
      read(join(world.env.CLAUDE_CONFIG_DIR, '.credentials.json')),
    ]);
    expect(leaked(secrets, results)).toEqual([]);
  });
});
