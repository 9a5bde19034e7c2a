// A relay process beside a world, and devices that reach the world through it.
import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { text } from 'node:stream/consumers';
import { Connection } from '../../src/client/connection.ts';
import { dialComputer, pair, type Computer } from '../../src/client/remote.ts';
import { until } from '../../src/client/store.ts';
import { BIN, World } from '../bare-world.ts';

export class TestRelay {
  readonly env: Record<string, string>;
  /** May be changed between starts. */
  bin: string;
  url = '';
  log = '';
  process: ChildProcess | undefined;
  readonly #args: string[];

  constructor(
    world: World,
    {
      args = ['--serve-app'],
      env = {},
      bin = BIN,
    }: { args?: string[]; env?: object; bin?: string } = {},
  ) {
    this.bin = bin;
    this.env = {
      PATH: world.env.PATH,
      HOME: world.home,
      REINS_HOME: join(world.home, 'relay'),
      ...env,
    };
    this.#args = args;
    world.onClose(() => this.stop('SIGKILL'));
  }

  /** On the same port each time. */
  async start() {
    const port = this.url ? new URL(this.url).port : '0';
    const child = spawn(
      process.execPath,
      [this.bin, 'relay', '--json', '--port', port, ...this.#args],
      {
        env: this.env,
      },
    );
    this.process = child;
    child.stderr.on('data', (chunk) => (this.log += chunk));
    const [line] = await once(child.stdout, 'data');
    this.url = JSON.parse(String(line)).url;
    if (!this.url) throw new Error(`The relay did not start: ${line}`);
    return this;
  }

  async stop(signal: NodeJS.Signals = 'SIGTERM') {
    const child = this.process;
    this.process = undefined;
    if (!child || child.exitCode !== null) return undefined;
    child.kill(signal);
    return (await once(child, 'exit'))[0];
  }

  /** Runs `reins relay …` on the relay's machine. */
  async cli(...args: string[]) {
    const child = spawn(process.execPath, [this.bin, 'relay', ...args, '--json'], {
      env: this.env,
    });
    return (await text(child.stdout))
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  }

  /** Switches the world's remote access on. `url` is where it and its devices find this relay. */
  async admit(world: World, { url = this.url, plan = '' } = {}) {
    const [{ link, account }] = await this.cli(
      'invite',
      '--url',
      url,
      ...(plan ? ['--plan', plan] : []),
    );
    if (!world.daemon) await world.start();
    return { account, ...(await world.call('remote.on', { link })) };
  }
}

export async function relayFor(world: World) {
  const relay = await new TestRelay(world).start();
  await relay.admit(world);
  return relay;
}

export function connectTo(world: World, computer: Computer) {
  const client = new Connection(dialComputer(computer));
  world.onClose(() => client.close());
  return { client, computer, deviceId: computer.deviceId };
}

/** A device that has used a link, by default one for a device of the owner's. */
export async function paired(world: World, name = 'Phone', link?: string) {
  const device = connectTo(
    world,
    await pair(link ?? (await world.call('device.pair', {})).link, name),
  );
  await online(device.client);
  return device;
}

export const online = (client: Connection) =>
  until(client.status, ({ state }) => state === 'online');

export const offlineBecause = (client: Connection, reason: string) =>
  until(client.status, (status) => status.state === 'offline' && status.reason === reason);

export async function anotherWorld(world: World) {
  const other = await World.create();
  world.onClose(() => other.close());
  return other;
}

/** Stops the daemon, and copies its home as a restored backup would. */
export async function twinOf(world: World) {
  const twin = await anotherWorld(world);
  await world.stop();
  cpSync(world.env.REINS_HOME, twin.env.REINS_HOME, { recursive: true });
  using appdata = new DatabaseSync(join(twin.env.REINS_HOME, 'appdata.db'));
  appdata.exec("DELETE FROM settings WHERE name = 'port'");
  return twin;
}
