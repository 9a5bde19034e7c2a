// An engine's interactive terminal, driven through tmux as a person would drive it.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, existsSync, globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { claudeBinary, codexBinary } from '../../src/platform/engine-binaries.ts';
import type { World } from '../bare-world.ts';

const POLL_MS = 50;
const PATIENCE_MS = 50_000;
const run = promisify(execFile);

export class InteractiveTerminal {
  readonly #world: World;

  /** Starts the engine in the project, and waits until it takes a prompt. */
  static async open(world: World, engine: string, ...args: string[]) {
    skipFirstRunQuestions(world, engine);
    const terminal = new InteractiveTerminal(world);
    // Without `--no-daemon`, Codex starts a shared server that outlives its terminal.
    const server = args.includes('--remote') ? [] : ['--no-daemon'];
    const command =
      engine === 'codex'
        ? [codexBinary(), ...server, ...args]
        : [claudeBinary(), '--permission-mode=default', ...args];
    await terminal.#tmux('new-session', '-d', '-x', '120', '-y', '60', ...command);
    world.onClose(() => terminal.kill());
    await terminal.shows(engine === 'codex' ? /· ~\/project/ : /for shortcuts/);
    return terminal;
  }

  /** Starts Codex on a shared server, as it runs by default, but on one that ends with the test. */
  static async openOnSharedServer(world: World) {
    skipFirstRunQuestions(world, 'codex');
    const { env, project: cwd } = world;
    const listen = ['app-server', '--listen', 'unix://'];
    const server = spawn(codexBinary(), listen, { cwd, env, stdio: 'ignore' });
    const exited = once(server, 'exit');
    world.onClose(() => server.kill('SIGKILL') && exited);
    const socket = join(env.CODEX_HOME, 'app-server-control', 'app-server-control.sock');
    while (!existsSync(socket) && server.exitCode === null) await sleep(POLL_MS);
    return InteractiveTerminal.open(world, 'codex', '--remote', 'unix://');
  }

  constructor(world: World) {
    this.#world = world;
  }

  /** Types a line and sends it. */
  async enter(text: string) {
    await this.#tmux('set-buffer', '--', text);
    // Keys that arrive in a burst would be taken for a paste, and Enter for a part of it.
    await this.#tmux('paste-buffer', '-p');
    await this.shows(text.includes('\n') ? /Pasted|line five/ : text.slice(-30));
    await this.press('Enter');
  }

  async press(...keys: string[]) {
    await this.#tmux('send-keys', ...keys);
  }

  shows(wanted: string | RegExp) {
    return this.#until(`show ${wanted}`, (screen) => holds(screen, wanted));
  }

  /** Waits until the screen shows this, and the turn is over. */
  answers(wanted: string | RegExp) {
    const isOver = (screen: string) => holds(screen, wanted) && !/esc to interrupt/i.test(screen);
    return this.#until(`answer ${wanted}`, isOver);
  }

  /** Claude ignores Enter in a dialog that has only just opened, so it is pressed until it counts. */
  choose(outcome: string) {
    return this.#until(`take the choice`, async (screen) => {
      if (!screen.includes(outcome)) await this.press('Enter');
      return screen.includes(outcome);
    });
  }

  creates(file: string) {
    return this.#until(`create ${file}`, () => existsSync(join(this.#world.project, file)));
  }

  /** Waits until a transcript holds this text. */
  records(text: string) {
    const pattern = join(this.#world.home, '{.claude/projects,.codex/sessions}/**/*.jsonl');
    return this.#until(`record ${text}`, () =>
      globSync(pattern).some((path) => readFileSync(path, 'utf8').includes(text)),
    );
  }

  /** Leaves the engine by its own command, so that it finishes its transcript. */
  async quit() {
    await this.enter('/exit');
    while (await this.#pid()) await sleep(POLL_MS);
  }

  /** Ends the engine as a crash would. The tmux server ends with its only window. */
  async kill() {
    const pid = await this.#pid();
    if (pid) process.kill(pid, 'SIGKILL');
    while (await this.#pid()) await sleep(POLL_MS);
  }

  async #until(goal: string, isReached: (screen: string) => boolean | Promise<boolean>) {
    const deadline = Date.now() + PATIENCE_MS;
    for (;;) {
      const screen = await this.#tmux('capture-pane', '-p', '-J');
      if (await isReached(screen)) return;
      if (Date.now() > deadline) throw new Error(`The terminal did not ${goal}:\n${screen.trim()}`);
      await sleep(POLL_MS);
    }
  }

  /** The engine's process id, or 0 once it has ended. */
  async #pid() {
    return Number(await this.#tmux('display-message', '-p', '#{pane_pid}').catch(() => 0));
  }

  async #tmux(...args: string[]) {
    const { home, project, env } = this.#world;
    const own = ['-S', join(home, 'tmux'), '-f', '/dev/null', '-u'];
    return (await run('tmux', [...own, ...args], { cwd: project, env })).stdout;
  }
}

function holds(screen: string, wanted: string | RegExp) {
  return typeof wanted === 'string' ? screen.includes(wanted) : wanted.test(screen);
}

function skipFirstRunQuestions(world: World, engine: string) {
  const { project, env } = world;
  if (engine === 'codex') {
    const trust = `\n[projects.${JSON.stringify(project)}]\ntrust_level = "trusted"\n`;
    const config = join(env.CODEX_HOME, 'config.toml');
    if (!readFileSync(config, 'utf8').includes(trust)) appendFileSync(config, trust);
    return;
  }
  const answers = {
    hasCompletedOnboarding: true,
    customApiKeyResponses: { approved: [env.ANTHROPIC_API_KEY], rejected: [] },
    projects: { [project]: { hasTrustDialogAccepted: true } },
  };
  world.write('.claude.json', JSON.stringify(answers), { root: env.CLAUDE_CONFIG_DIR });
}
