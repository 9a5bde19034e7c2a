// A real Secret Service for one world: GNOME Keyring on a session bus of its own.
import { execFile, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import type { World } from '../bare-world.ts';
import { findProgram, requirePrograms } from '../programs.ts';
import { test as base } from '../world.ts';

/** With no folder of services, this bus starts no program by itself. */
const busConfig = (address: string) => `<busconfig>
  <type>session</type>
  <listen>${address}</listen>
  <policy context="default">
    <allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/>
  </policy>
</busconfig>`;

export class Keychain {
  readonly #world: World;
  service: ChildProcess | undefined;

  constructor(world: World) {
    this.#world = world;
  }

  /** Gives the world a session bus, on which no keychain answers yet. */
  async startBus() {
    const { env, home } = this.#world;
    env.XDG_RUNTIME_DIR = join(home, 'run');
    env.DBUS_SESSION_BUS_ADDRESS = `unix:path=${env.XDG_RUNTIME_DIR}/bus`;
    mkdirSync(env.XDG_RUNTIME_DIR, { mode: 0o700 });
    const config = this.#world.write('bus.conf', busConfig(env.DBUS_SESSION_BUS_ADDRESS), {
      root: home,
    });
    const bus = spawn('dbus-daemon', [`--config-file=${config}`, '--print-address'], { env });
    this.#world.onClose(() => Promise.all([end(bus), end(this.service)]));
    await once(bus.stdout, 'data');
  }

  /** Starts the keychain afresh, as a reboot would. */
  async start({ locked = false } = {}) {
    await this.stop();
    const args = ['--foreground', '--components=secrets', ...(locked ? [] : ['--unlock'])];
    this.service = spawn('gnome-keyring-daemon', args, {
      env: this.#world.env,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    this.service.stdin.end(locked ? '' : 'password');
    await expect.poll(() => this.#isOnBus()).toBe(true);
  }

  async stop() {
    await end(this.service);
    await expect.poll(() => this.#isOnBus()).toBe(false);
  }

  /** The values that it holds for Reins. */
  async values() {
    const found = await this.#run('secret-tool', 'search', '--all', 'service', 'Reins');
    return found.match(/(?<=^secret = ).*/gm) ?? [];
  }

  async #isOnBus() {
    const bus = ['--session', '--print-reply', '--dest=org.freedesktop.DBus', '/'];
    const names = await this.#run('dbus-send', ...bus, 'org.freedesktop.DBus.ListNames');
    return names.includes('org.freedesktop.secrets');
  }

  async #run(program: string, ...args: string[]) {
    return (await promisify(execFile)(program, args, { env: this.#world.env })).stdout;
  }
}

async function end(child: ChildProcess | undefined) {
  if (child?.kill('SIGKILL')) await once(child, 'exit');
}

/** A test whose world has a session bus. The keychain is not started yet. */
export const test = base.extend<{ keychain: Keychain }>({
  keychain: async ({ world, skip }, use) => {
    const programs = ['dbus-daemon', 'gnome-keyring-daemon', 'secret-tool'];
    const found = programs.map((name) => findProgram(name));
    requirePrograms(skip, found, 'dbus-x11 gnome-keyring libsecret-tools');
    const keychain = new Keychain(world);
    await keychain.startBus();
    await use(keychain);
  },
});
