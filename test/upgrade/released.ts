// The released Reins, installed in a test's world beside today's build.
import { once } from 'node:events';
import type { World } from '../bare-world.ts';
import { test as base } from '../world.ts';
import { buildRelease, RELEASE } from './released-build.ts';

// Built while the test files load, where no test's time limit applies.
const bin = await buildRelease();

/** The reason to skip a test in a clone that lacks the release, such as a shallow one. */
export const NO_RELEASE =
  !bin && `This clone lacks commit ${RELEASE.commit}. Run: git fetch --unshallow`;

/** It is driven only through its own command line, because today's client may no longer fit it. */
export class Released {
  readonly #world: World;
  readonly bin: string;

  constructor(world: World, bin: string) {
    this.#world = world;
    this.bin = bin;
  }

  /** Starts the released daemon, and gives the address that signs one browser in. */
  start() {
    return this.#world.start({ bin: this.bin });
  }

  async stop() {
    const { daemon } = this.#world;
    this.#world.daemon = undefined;
    const isRunning = daemon?.exitCode === null && !daemon.signalCode;
    await Promise.all([isRunning && once(daemon, 'exit'), this.cli('quit')]);
  }

  /** Runs the released `reins`, as `world.cli` runs today's. */
  cli(...args: Parameters<World['cli']>) {
    return this.#world.run(this.bin, ...args);
  }

  /** Runs a command that must succeed, and gives the values that it prints. */
  async json(...args: string[]) {
    const { code, stdout, stderr, json } = await this.cli('--json', ...args);
    if (code !== 0) throw new Error(`The released \`reins ${args[0]}\` failed: ${stdout}${stderr}`);
    return json;
  }

  /** Calls a method of the released protocol. */
  async call(method: string, params: object = {}) {
    const [result] = await this.json('call', method, JSON.stringify(params));
    return result;
  }
}

/** For a fixture. With `skip`, a test that cannot have the release is skipped. */
export function installRelease(world: World, skip?: (note: string) => never): Released {
  if (NO_RELEASE) skip?.(NO_RELEASE);
  return new Released(world, bin);
}

/** A test with a world whose daemon is not started yet, and the released Reins. */
export const test = base.extend<{ released: Released }>({
  released: ({ world, skip }, use) => use(installRelease(world, skip)),
});
