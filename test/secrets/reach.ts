// What an agent gets to see when it looks for secrets and every request is declined.
import { globSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Step } from '../../scripted/steps.ts';
import type { World } from '../bare-world.ts';
import type { TestSession } from '../session.ts';

/** Runs each step in one turn, and gives the results as the model was sent them. */
export async function resultsUnasked(world: World, session: TestSession, steps: Step[]) {
  const declined = new Set<string>();
  const stop = session.view.detail.subscribe(() => {
    const [approval] = session.view.detail.get().approvals;
    if (!approval || declined.has(approval.approvalId)) return;
    declined.add(approval.approvalId);
    void session.answer(approval, { choice: 'no' });
  });
  await session.turn(world.model.script(crypto.randomUUID(), ...steps.map((step) => [step])));
  stop();
  return world.model.requests.at(-1).toolResults.slice(-steps.length);
}

/** The files in the world that hold a text, by their paths from its home. */
export function filesHolding(world: World, text: string) {
  return globSync(['**', '.*/**'], { cwd: world.home, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name))
    .filter((path) => readIfThere(path).includes(text))
    .map((path) => path.slice(world.home.length + 1));
}

/** A running daemon and its engines delete temporary files at any time. */
export function readIfThere(path: string) {
  try {
    return readFileSync(path);
  } catch (error) {
    if (error.code === 'ENOENT') return '';
    throw error;
  }
}

/** Puts lines into `[sandbox_workspace_write]`. They may go on to start another table. */
export function configureSandbox(world: World, lines: string) {
  const path = join(world.env.CODEX_HOME, 'config.toml');
  writeFileSync(path, readFileSync(path, 'utf8').replace('[analytics]', `${lines}\n$&`));
}

/** Makes OpenAI the provider of Codex's own account, which is then signed out. */
export function useOpenAi(world: World) {
  const path = join(world.env.CODEX_HOME, 'config.toml');
  writeFileSync(path, readFileSync(path, 'utf8').replace('model_provider = "scripted"', ''));
}
