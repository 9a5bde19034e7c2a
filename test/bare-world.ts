// A person's computer in a temporary folder: the built daemon, the real engines, a scripted model.
// It leaves vitest out, so that plain scripts can use it too.
import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { offlineEnvironment } from '../scripted/environment.ts';
import { startModel, type Model, type ModelOptions } from '../scripted/model.ts';
import { Connection, dialSocket } from '../src/client/connection.ts';
import { until } from '../src/client/store.ts';
import { readAddress, secretFor } from '../src/daemon/home.ts';
import { removeAbandonedFolders } from '../src/engines/codex/shared-folder.ts';
import type { Method, Params } from '../src/protocol/methods.ts';
import { TestSession } from './session.ts';

export const ENGINES = ['codex', 'claude'] as const;
export const BIN = join(import.meta.dirname, '../bin/reins.js');

export interface WorldOptions extends ModelOptions {
  /** Left out, Codex uses its default, a code-mode model. */
  codexModel?: string;
}

export class World {
  readonly home = realpathSync(mkdtempSync(join(tmpdir(), 'reins-')));
  readonly project = join(this.home, 'project');
  readonly model: Model;
  /** May be changed before the daemon starts. */
  readonly env: ReturnType<typeof offlineEnvironment> & Record<string, string>;
  /** All that its daemons have written to stderr. */
  log = '';
  daemon: ChildProcess | undefined;
  readonly #cleanUps: (() => unknown)[] = [];
  #client: Connection | undefined;

  static async create(options: WorldOptions = {}) {
    return new World(await startModel(options), options);
  }

  constructor(model: Model, { codexModel }: WorldOptions) {
    this.model = model;
    this.env = offlineEnvironment({ home: this.home, modelUrl: model.url, codexModel });
    mkdirSync(this.project);
  }

  /** Writes a file, by default in the project, and gives its full path. */
  write(path: string, content: string | Uint8Array, { root = this.project, mode = 0o644 } = {}) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content, { mode });
    return join(root, path);
  }

  /** Starts the daemon, and gives the address that signs one browser in. */
  async start(options: { uid?: number; gid?: number; bin?: string } = {}): Promise<string> {
    const { bin = BIN, ...user } = options;
    const daemon = spawn(process.execPath, [bin, 'serve', '--json'], {
      env: this.env,
      cwd: this.home,
      ...user,
    });
    this.daemon = daemon;
    daemon.stderr.on('data', (chunk) => (this.log += chunk));
    const [line] = await Promise.race([once(daemon.stdout, 'data'), once(daemon, 'close')]);
    const { url } = JSON.parse(String(line));
    if (!url) throw new Error(`The daemon did not start: ${line} ${this.log}`);
    return url;
  }

  /** Ends the daemon: cleanly, or with `SIGKILL` as a crash would. */
  async stop(signal?: 'SIGKILL') {
    const { daemon } = this;
    this.daemon = undefined;
    if (!daemon || daemon.exitCode !== null || daemon.signalCode) return;
    const exited = once(daemon, 'exit');
    if (signal) daemon.kill(signal);
    else await this.cli('quit');
    await exited;
  }

  async restart(signal?: 'SIGKILL') {
    await this.stop(signal);
    return this.start();
  }

  /** A client of its own, which finds the daemon again after a restart. */
  connect() {
    const connection = new Connection(async (on) => {
      const address = readAddress(this.env.REINS_HOME);
      if (!address) throw new Error('No daemon is running.');
      return dialSocket(
        `http://127.0.0.1:${address.port}`,
        secretFor(this.env.REINS_HOME, address),
      )(on);
    });
    this.onClose(() => connection.close());
    return connection;
  }

  get client() {
    return (this.#client ??= this.connect());
  }

  call<M extends Method>(method: M, params: Params<M>) {
    return this.client.call(method, params);
  }

  /** Creates a session in the project, starting the daemon if need be. */
  async session(engine: string, options: Partial<Params<'session.create'>> = {}) {
    if (!this.daemon) await this.start();
    const wanted = { engine, cwd: this.project, operationId: crypto.randomUUID(), ...options };
    const { sessionId } = await this.call('session.create', wanted);
    const session = new TestSession(this, sessionId);
    await until(session.view.detail, Boolean);
    return session;
  }

  /** Runs `reins`. A last argument `{ stdin }` is its input; `json` holds its lines with `--json`. */
  cli(...given: (string | { stdin: string })[]) {
    return this.run(BIN, ...given);
  }

  /** Runs the `reins` of any build, as `cli` runs today's. */
  async run(bin: string, ...given: (string | { stdin: string })[]) {
    const args = given.filter((arg) => typeof arg === 'string');
    const child = spawn(process.execPath, [bin, ...args], { env: this.env, cwd: this.project });
    child.stdin.on('error', () => undefined);
    child.stdin.end(given.find((arg) => typeof arg !== 'string')?.stdin);
    const [stdout, stderr, [code]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'exit'),
    ]);
    const lines = args.includes('--json') ? stdout.split('\n').filter(Boolean) : [];
    return { code, stdout, stderr, json: lines.map((line) => JSON.parse(line)) };
  }

  onClose(cleanUp: () => unknown) {
    this.#cleanUps.push(cleanUp);
  }

  async close() {
    for (const cleanUp of this.#cleanUps.toReversed()) await cleanUp();
    // A command may have started a daemon in the background.
    if (this.daemon) await this.stop();
    if (readAddress(this.env.REINS_HOME)) await this.cli('quit');
    await this.model.close();
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
    // A test may have killed its last daemon.
    removeAbandonedFolders();
  }
}
