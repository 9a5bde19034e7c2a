// Scripted steps that mean the same to both engines, and what they leave behind.
import { hash } from 'node:crypto';
import { appendFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { vi } from 'vitest';
import { run } from '../../scripted/model.ts';
import { AppServer } from '../../src/engines/codex/app-server.ts';
import { codexBinary } from '../../src/platform/engine-binaries.ts';
import { liveProcesses, withDescendants } from '../../src/platform/process-table.ts';
import type { World } from '../world.ts';

export const eventually = <T>(check: () => T | Promise<T>) =>
  vi.waitUntil(check, { timeout: 30_000, interval: 20 });

/** A command that both engines ask about at the `edit` level. */
export function askedCommand(world: World, name = 'outside') {
  const command = `touch ${join(world.home, name)}`;
  return {
    command,
    step: run(command, { escalate: true }),
    ran: () => existsSync(join(world.home, name)),
  };
}

/** A command that runs unasked until the test releases it. */
export function heldCommand(world: World, name = 'held', options: { background?: boolean } = {}) {
  const script = `echo begun; touch ${name}.begun; until [ -e ${name}.go ]; do sleep 0.05; done; echo ended\n`;
  world.write(`${name}.sh`, script);
  const allowed = JSON.stringify({ permissions: { allow: ['Bash(sh *)'] } });
  world.write('settings.json', allowed, { root: world.env.CLAUDE_CONFIG_DIR });
  return {
    step: run(`sh ${name}.sh`, options),
    begun: () => eventually(() => existsSync(join(world.project, `${name}.begun`))),
    release: () => world.write(`${name}.go`, ''),
  };
}

/** How many processes run under the daemon, orphans of its engines included. */
export async function processCount(world: World) {
  const all = await liveProcesses();
  const family = withDescendants(all, ({ pid }) => pid === world.daemon.pid);
  const owner = hash('sha256', world.env.REINS_HOME).slice(0, 16);
  const marked = all.filter(({ mark }) => mark?.startsWith(owner));
  return new Set([...family, ...marked].map(({ pid }) => pid)).size - 1;
}

/** Codex's app-server stays, and Claude leaves nothing. */
export const idleProcesses = (engine: string) => (engine === 'codex' ? 1 : 0);

export const prompts = (world: World) =>
  world.model.requests.findLast(({ purpose }) => purpose === 'turn').prompts;

/** Codex runs a hook only once the person has reviewed it, which leaves its hash in the config. */
export async function trustCodexHooks(world: World) {
  const server = new AppServer(codexBinary(), 'test', world.env);
  await server.initialize();
  const { data } = await server.request('hooks/list', { cwds: [world.project] });
  await server.close();
  for (const { key, currentHash } of data[0].hooks) {
    const review = `[hooks.state.${JSON.stringify(key)}]\ntrusted_hash = "${currentHash}"\n`;
    appendFileSync(join(world.env.CODEX_HOME, 'config.toml'), review);
  }
}
