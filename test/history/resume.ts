import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { codexBinary } from '../../src/platform/engine-binaries.ts';
import type { World } from '../bare-world.ts';

/**
 * Runs the command that `reins resume` prints for a Codex session, and gives the answer to a prompt.
 * It goes through `codex exec`, which loads a thread as the interactive program does.
 */
export async function continueAsPrinted(world: World, sessionId: string, prompt: string) {
  const printed = (await world.cli('resume', sessionId)).stdout.trim();
  const script = `codex() { "$0" exec --skip-git-repo-check "$@" </dev/null; }; ${printed} "$1"`;
  const { stdout } = await promisify(execFile)('bash', ['-c', script, codexBinary(), prompt], {
    env: world.env,
  });
  return stdout.trim();
}
