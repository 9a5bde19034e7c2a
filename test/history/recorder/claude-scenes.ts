// What a person does in Claude Code for each recording.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ask, fail, gate, mcp, run, say, subagent, write } from '../../../scripted/model.ts';
import { claudeBinary } from '../../../src/platform/engine-binaries.ts';
import type { World } from '../../bare-world.ts';
import { inTerminal } from '../terminal.ts';
import { InteractiveTerminal } from '../tmux.ts';

const MCP_SERVER = join(import.meta.dirname, '../../../scripted/mcp-server.ts');
const open = (world: World, ...args: string[]) =>
  InteractiveTerminal.open(world, 'claude', ...args);

export const claudeScenes: Record<string, (world: World) => Promise<void>> = {
  async pasted(world) {
    const terminal = await open(world);
    await terminal.enter('/model haiku');
    await terminal.shows('Set model to');
    await terminal.enter('line one\nline two\nline three\nline four\nline five');
    await terminal.answers('echo:');
    await terminal.quit();
  },

  /** An editor's plug-in drives the engine through its standard input. */
  async editor(world) {
    const file = join(world.project, 'cart.js');
    const content = [
      `<ide_opened_file>The user opened the file ${file} in the IDE. This may or may not be related to the current task.</ide_opened_file>`,
      `<ide_selection>The user selected the lines 3 to 4 from ${file}:\nlet total;\n\nThis may or may not be related to the current task.</ide_selection>`,
      'Explain this',
    ].map((text) => ({ type: 'text', text }));
    const flags = ['-p', '--verbose', '--input-format=stream-json', '--output-format=stream-json'];
    const running = promisify(execFile)(claudeBinary(), flags, {
      cwd: world.project,
      env: world.env,
    });
    const message = { type: 'user', message: { role: 'user', content } };
    running.child.stdin.end(`${JSON.stringify(message)}\n`);
    await running;
  },

  async commands(world) {
    const terminal = await open(world);
    await terminal.enter('Hello');
    await terminal.answers('echo: Hello');
    await terminal.press('!');
    await terminal.enter('ls "<missing>"');
    await terminal.answers('No such file');
    await terminal.enter('/compact');
    await terminal.answers('Compacted');
    await terminal.enter('/context');
    await terminal.shows('Context usage');
    await terminal.enter('/rename Better name');
    await terminal.shows('renamed');
    await terminal.quit();
  },

  async declined(world) {
    const { script } = world.model;
    const terminal = await open(world);
    await terminal.enter(script('Pack it', [run('npm pack')]));
    await terminal.shows('Do you want to proceed?');
    await terminal.press('Escape');
    await terminal.answers('Interrupted');
    await terminal.enter(script('Write it', [write('a.txt', 'a\n')]));
    await terminal.shows('Do you want to create');
    await terminal.press('Down', 'Down', 'Tab');
    await terminal.enter('Use another name');
    await terminal.choose('echo:');
    await terminal.enter(script('Ask me', [ask({ question: 'Which?', options: ['A', 'B'] })]));
    await terminal.shows('Which?');
    await terminal.press('Escape');
    await terminal.answers('Declined');
    await terminal.enter(script('Wait', [run('touch begun; tail -f begun')]));
    await terminal.shows('Do you want to proceed?');
    await terminal.choose('esc to interrupt');
    await terminal.creates('begun');
    await terminal.press('Escape');
    await terminal.answers(/tail -f begun[^]*Interrupted/);
    await terminal.quit();
  },

  /** Claude records its retries only where it is not interactive. */
  async retried(world) {
    const prompt = world.model.script('Go', [fail(529, 'server', { times: 2 }), say('Recovered.')]);
    await inTerminal(world, 'claude', prompt).exited;
  },

  async limit(world) {
    const terminal = await open(world);
    await terminal.enter(world.model.script('Go on', [fail(429)]));
    await terminal.answers('API Error');
    await terminal.quit();
  },

  async hooks(world) {
    const hook = (command: string) => [{ hooks: [{ type: 'command', command }] }];
    const hooks = {
      UserPromptSubmit: hook('if grep -q password; then echo No secrets >&2; exit 2; fi'),
      PreToolUse: hook('echo Broken hook >&2; exit 1'),
    };
    const terminal = await open(world, `--settings=${JSON.stringify({ hooks })}`);
    await terminal.enter(world.model.script('List', [run('ls')], [say('Listed.')]));
    await terminal.answers('Listed.');
    await terminal.enter('My password');
    await terminal.records('blocked by hook');
    await terminal.kill();
  },

  async killed(world) {
    for (const [prompt, ...args] of [['First try'], ['Second try', '--continue']]) {
      const held = gate();
      const terminal = await open(world, ...args);
      await terminal.enter(world.model.script(prompt, [say(['Half an ', held, 'answer'])]));
      await held.reached;
      await terminal.records(prompt);
      await terminal.kill();
    }
  },

  async tools(world) {
    const { script } = world.model;
    const servers = { mcpServers: { sample: { command: process.execPath, args: [MCP_SERVER] } } };
    const objection = `test -e seen || { touch seen; echo Run the tests first >&2; exit 2; }`;
    const hooks = { Stop: [{ hooks: [{ type: 'command', command: objection }] }] };
    const terminal = await open(
      world,
      `--mcp-config=${JSON.stringify(servers)}`,
      `--settings=${JSON.stringify({ hooks })}`,
      '--allowedTools=mcp__sample__draw',
    );
    const task = script('Count the files', [say('There are three.')]);
    await terminal.enter(
      script('Use tools', [mcp('sample', 'draw')], [subagent(task)], [say('All used.')]),
    );
    await terminal.answers(/Run the tests first/);
    await terminal.quit();
  },
};
