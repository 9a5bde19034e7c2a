// A throw-away PostgreSQL and NATS on loopback, and relay nodes that share them.
import { execFileSync, spawn, type ChildProcess, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { World } from '../bare-world.ts';
import { findProgram, freePort } from '../programs.ts';
import { TestRelay } from './remote-world.ts';

const NOBODY = 65_534;
export const SERVERS = [
  findProgram('initdb', '/usr/lib/postgresql/*/bin'),
  findProgram('nats-server', '/usr/sbin'),
];

class Server {
  readonly #spawn: () => ChildProcess;
  readonly #ready: string;
  #child: ChildProcess | undefined;

  constructor([program = '', ...args]: string[], ready: string, options: SpawnOptions) {
    this.#spawn = () => spawn(program, args, options);
    this.#ready = ready;
  }

  async start() {
    const child = (this.#child = this.#spawn());
    await new Promise((resolve, reject) => {
      let log = '';
      child.stderr?.on(
        'data',
        (chunk) => (log += chunk).includes(this.#ready) && resolve(undefined),
      );
      child.on('exit', () => reject(new Error(log)));
    });
  }

  /** To both, this signal means "at once". */
  async stop() {
    const child = this.#child;
    this.#child = undefined;
    if (child?.kill('SIGINT')) await once(child, 'exit');
  }
}

export async function startCluster(world: World, size: number) {
  const [initdb = '', natsServer = ''] = SERVERS;
  const folder = mkdtempSync(join(tmpdir(), 'reins-postgres-'));
  // PostgreSQL refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (user.uid) chownSync(folder, NOBODY, NOBODY);
  const options = { ...user, cwd: folder, env: { HOME: folder, LANG: 'C' } };
  execFileSync(initdb, ['-A', 'trust', '-U', 'reins', '--no-sync', '-D', folder], options);

  const [sqlPort, natsPort] = [String(freePort()), String(freePort())];
  const postgres = new Server(
    [
      join(dirname(initdb), 'postgres'),
      '-D',
      folder,
      '-p',
      sqlPort,
      '-h',
      '127.0.0.1',
      '-k',
      folder,
      '-F',
    ],
    'ready to accept',
    options,
  );
  const nats = new Server(
    [natsServer, '-a', '127.0.0.1', '-p', natsPort],
    'Server is ready',
    options,
  );
  world.onClose(() =>
    Promise.all([postgres.stop(), nats.stop()]).then(() => rmSync(folder, { recursive: true })),
  );
  await Promise.all([postgres.start(), nats.start()]);

  const env = {
    DATABASE_URL: `postgres://reins@127.0.0.1:${sqlPort}/postgres`,
    NATS_URL: `nats://127.0.0.1:${natsPort}`,
  };
  const nodes = await Promise.all(
    Array.from({ length: size }, () => new TestRelay(world, { env }).start()),
  );
  return { postgres, nats, nodes, env };
}
