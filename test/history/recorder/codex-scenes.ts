// What a person does in Codex for each recording.
import { execFile } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { call, fail, gate, mcp, run, say, subagent, write } from '../../../scripted/model.ts';
import { PICTURE } from '../../../scripted/picture.ts';
import { codexBinary } from '../../../src/platform/engine-binaries.ts';
import type { World } from '../../bare-world.ts';
import { InteractiveTerminal } from '../tmux.ts';

const MCP_SERVER = join(import.meta.dirname, '../../../scripted/mcp-server.ts');
const BAD_PATCH =
  '*** Begin Patch\n*** Update File: cart.js\n@@\n-absent\n+present\n*** End Patch\n';
const open = (world: World, ...args: string[]) => InteractiveTerminal.open(world, 'codex', ...args);

async function exec(world: World, ...args: string[]) {
  const running = promisify(execFile)(codexBinary(), ['exec', '--skip-git-repo-check', ...args], {
    cwd: world.project,
    env: world.env,
  });
  running.child.stdin.end();
  await running;
}

export const codexScenes: Record<string, (world: World) => Promise<void>> = {
  async image(world) {
    world.write('pic.png', Buffer.from(PICTURE, 'base64'));
    const look = call('exec', 'image(await tools.view_image({ path: "pic.png" }));');
    await exec(world, world.model.script('What is this?', [look], [say('Blue.')]), '-i', 'pic.png');
  },

  /** An editor's plug-in puts its context in front of the person's words. */
  async editor(world) {
    const context = '## Active file: cart.js\n\n## Open tabs:\n- cart.js: cart.js';
    await exec(
      world,
      `# Context from my IDE setup:\n\n${context}\n\n## My request for Codex:\nExplain this\n`,
    );
  },

  async commands(world) {
    const terminal = await open(world);
    await terminal.enter('Hello');
    await terminal.answers('echo: Hello');
    await terminal.press('!');
    await terminal.enter('ls missing');
    await terminal.answers('No such file');
    await terminal.enter('/compact');
    await terminal.answers('ompacted');
    await terminal.enter('/review Check the cart');
    await terminal.answers('review finished');
    await terminal.quit();
  },

  async declined(world) {
    const { script } = world.model;
    world.write('cart.js', 'let total;\n');
    const terminal = await open(world);
    const patch = call('exec', `text(await tools.apply_patch(${JSON.stringify(BAD_PATCH)}));`);
    await terminal.enter(script('Patch it', [patch], [say('That failed.')]));
    await terminal.answers('That failed.');
    await terminal.enter(script('Break it', [call('exec', 'missing();')], [say('That broke.')]));
    await terminal.answers('That broke.');
    await terminal.enter(script('Pack it', [run('npm pack', { escalate: true })]));
    await terminal.shows('Would you like to run');
    await terminal.press('Escape');
    await terminal.answers('nterrupted');
    await terminal.enter(script('Write outside', [write('../outside.txt', 'a\n')]));
    await terminal.shows('Would you like to make');
    await terminal.press('Escape');
    await terminal.answers(/nterrupted[^]*nterrupted/);
    await terminal.quit();
  },

  async 'declined-direct'(world) {
    const { script } = world.model;
    world.write('cart.js', 'let total;\n');
    const keepModel = 'notice.model_migrations={ "gpt-5.5" = "gpt-6-sol" }';
    const terminal = await open(world, '--model=gpt-5.5', '--config', keepModel);
    await terminal.enter(
      script('Patch it', [call('apply_patch', BAD_PATCH)], [say('That failed.')]),
    );
    await terminal.answers('That failed.');
    await terminal.enter(script('Pack it', [run('npm pack', { escalate: true })]));
    await terminal.shows('Would you like to run');
    await terminal.press('Escape');
    await terminal.answers('nterrupted');
    await terminal.quit();
  },

  async limit(world) {
    const terminal = await open(world);
    await terminal.enter(world.model.script('Go on', [fail(429)]));
    await terminal.answers('usage limit');
    await terminal.quit();
  },

  async killed(world) {
    for (const [prompt, ...args] of [['First try'], ['Second try', 'resume', '--last']]) {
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
    const objection = `test -e seen || { touch seen; echo Run the tests first >&2; exit 2; }`;
    appendFileSync(
      join(world.env.CODEX_HOME, 'config.toml'),
      `[mcp_servers.sample]
      command = ${JSON.stringify(process.execPath)}
      args = [${JSON.stringify(MCP_SERVER)}]
      default_tools_approval_mode = "approve"
      [[hooks.Stop]]
      hooks = [{ type = "command", command = "${objection}" }]
      `,
    );
    const task = script('Count the files', [say('There are three.')]);
    const steps = [mcp('sample', 'draw'), call('clock.sleep', { duration_ms: 10 }), subagent(task)];
    const prompt = script('Use tools', ...steps.map((step) => [step]), [say('All used.')]);
    await exec(world, '--dangerously-bypass-hook-trust', prompt);
  },
};
