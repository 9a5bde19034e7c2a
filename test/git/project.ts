import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { test as base } from 'vitest';
import { decodeLosslessly } from '../../src/platform/lossless-text.ts';
import type { Uncommitted } from '../../src/protocol/changes.ts';
import type { Method, Params } from '../../src/protocol/methods.ts';
import { World } from '../bare-world.ts';
import { FIRST_COMMIT } from './checkouts.ts';

const PERSON = '[user]\nname = Tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n';

/** A repository with a first commit, a shell in it, and a session whose folder it is. */
export class Project {
  readonly world: World;
  cwd: string;
  sessionId = '';

  constructor(world: World) {
    this.world = world;
    world.write('.gitconfig', PERSON, { root: world.home });
    this.cwd = join(world.home, crypto.randomUUID(), 'repository');
    mkdirSync(this.cwd, { recursive: true });
    this.sh(`git init; ${FIRST_COMMIT}`);
  }

  /** Runs commands as a person would in a terminal, and gives their output. */
  sh(script: string, input?: Buffer) {
    const options = { cwd: this.cwd, env: this.world.env, input, stdio: 'pipe' } as const;
    return decodeLosslessly(execFileSync('sh', ['-ec', script], options)).trimEnd();
  }

  async open({ folder = '.', trusted = false } = {}) {
    this.cwd = join(this.cwd, folder);
    const wanted = { engine: 'codex', cwd: this.cwd, operationId: crypto.randomUUID() };
    this.sessionId = (await this.world.call('session.create', wanted)).sessionId;
    if (trusted) await this.trust();
  }

  call<M extends Method>(method: M, params?: Omit<Params<M>, 'sessionId'>) {
    return this.world.call(method, { sessionId: this.sessionId, ...params } as Params<M>);
  }

  trust() {
    return this.world.call('project.trust', { cwd: this.cwd, trusted: true });
  }

  changes(paths?: string[]) {
    return this.call('changes.get', { scope: 'tree', paths }) as Promise<Uncommitted>;
  }
}

/** The tests of a file share one daemon, and each has a repository of its own. */
export const test = base.extend<{ shared: World; project: Project }>({
  shared: [
    async ({}, use) => {
      const world = await World.create();
      world.env.GIT_CONFIG_NOSYSTEM = '1';
      await world.start();
      await use(world);
      await world.close();
    },
    { scope: 'file' },
  ],
  project: ({ shared }, use) => use(new Project(shared)),
});
