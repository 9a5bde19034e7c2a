import { claudeBinary, codexBinary } from '../../src/platform/engine-binaries.ts';
import type { World } from '../bare-world.ts';
import { signal, treeOf, type Process } from '../crash/processes.ts';
import { pick, seeded } from '../crash/random.ts';

const VICTIMS = ['daemon', 'host', 'codex', 'claude'] as const;

/** Kills a world's processes at random, and starts its daemon again. */
export class Killer {
  readonly kills = { daemon: 0, host: 0, codex: 0, claude: 0 };
  /** Every process that the daemon had under it at a kill. */
  readonly seen: Process[] = [];
  readonly #world: World;
  readonly #random: () => number;
  #turn = 0;

  constructor(world: World, seed: string) {
    this.#world = world;
    this.#random = seeded(`${seed} kills`);
  }

  /** The kinds of victim take turns, so that a short soak meets them all. */
  async strike() {
    const victim = VICTIMS[this.#turn++ % VICTIMS.length];
    const tree = treeOf(this.#world.daemon.pid);
    this.seen.push(...tree);
    if (victim === 'daemon') {
      await this.#world.restart('SIGKILL');
    } else {
      const candidates = tree.filter((process) => kindOf(process) === victim);
      if (candidates.length === 0) return;
      signal([pick(candidates, this.#random)], 'SIGKILL');
    }
    this.kills[victim] += 1;
  }
}

function kindOf({ args: [program, first] }: Process) {
  if (program === codexBinary() && first === 'app-server') return 'codex';
  if (program === claudeBinary()) return 'claude';
  return first?.endsWith('agent-host.js') ? 'host' : undefined;
}
