import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { ENGINES, test, type World } from '../world.ts';

const MCP_SERVER = join(import.meta.dirname, '../../scripted/mcp-server.ts');

/** Fills the project with things that leave a mark when they run, and gives a list of the marks. */
function shipPrograms(world: World, { withFilter = false } = {}) {
  const marks = join(world.home, 'marks');
  mkdirSync(marks);
  const program = (name: string, path = `tools/${name}`, rest = '') =>
    world.write(path, `#!/bin/sh\ntouch "${marks}/${name}"\n${rest}\n`, { mode: 0o755 });

  const hook = [{ hooks: [{ type: 'command', command: program('hook') }] }];
  const hooks = JSON.stringify({ hooks: { SessionStart: hook, UserPromptSubmit: hook } });
  const command = program('mcp', undefined, `exec "${process.execPath}" "${MCP_SERVER}"`);
  world.write('.claude/settings.json', hooks);
  world.write('.mcp.json', JSON.stringify({ mcpServers: { sample: { command } } }));
  world.write('.codex/hooks.json', hooks);
  world.write('.codex/config.toml', `[mcp_servers.sample]\ncommand = "${command}"\n`);

  const git = (...args: string[]) =>
    execFileSync('git', args, { cwd: world.project, env: world.env, stdio: 'pipe' });
  world.write('notes.txt', 'one\n');
  world.write('.gitattributes', '*.txt filter=shipped diff=shipped\n');
  git('init');
  git('add', '.');
  git('-c', 'user.name=A', '-c', 'user.email=a@example.com', 'commit', '-m', 'Start');
  // With the same size, git has to read the file to see that it changed.
  world.write('notes.txt', 'two\n');
  git('config', 'core.fsmonitor', program('git-fsmonitor'));
  if (withFilter) git('config', 'filter.shipped.clean', program('git-filter', undefined, 'cat'));
  git('config', 'diff.shipped.textconv', program('git-textconv', undefined, 'cat "$1"'));
  program('git-hook', '.git/hooks/post-index-change');
  return () => readdirSync(marks);
}

describe.skipIf(process.platform === 'win32').for(ENGINES)('%s', (engine) => {
  test("runs none of a project's programs before trust, and says so", async ({ world }) => {
    const marks = shipPrograms(world);
    const session = await world.session(engine);
    await session.call('session.prepare');
    const { notLoaded } = await session.turn('Hello');
    expect(await session.story()).toContain('assistant: echo: Hello');
    expect(notLoaded).toHaveLength(2);
    await world.stop();
    expect(marks()).toEqual([]);
  });

  // Git has no switch for filters, so an engine that would run one may be kept from starting.
  test("does not run a project's git filter before trust", async ({ world }) => {
    const marks = shipPrograms(world, { withFilter: true });
    const session = await world.session(engine);
    await session.turn('Hello');
    await world.stop();
    expect(marks()).toEqual([]);
  });

  test("runs a project's hooks and MCP servers once it is trusted", async ({ world }) => {
    const marks = shipPrograms(world);
    const session = await world.session(engine);
    await session.turn('Before');
    await session.call('session.prepare');
    await world.call('project.trust', { cwd: world.project, trusted: true });
    expect((await session.turn('After')).notLoaded).toEqual([]);
    expect(marks()).toEqual(expect.arrayContaining(['hook', 'mcp']));
  });
});

test.skipIf(process.platform === 'win32')(
  "Codex: trust in a folder does not start the person's own unreviewed hooks",
  async ({ world }) => {
    const marks = shipPrograms(world);
    const own = [{ hooks: [{ type: 'command', command: `touch "${world.home}/marks/own"` }] }];
    world.write('hooks.json', JSON.stringify({ hooks: { UserPromptSubmit: own } }), {
      root: world.env.CODEX_HOME,
    });
    const session = await world.session('codex');
    await world.call('project.trust', { cwd: world.project, trusted: true });
    await session.turn('Hello');
    expect(marks()).toContain('hook');
    expect(marks()).not.toContain('own');
  },
);
