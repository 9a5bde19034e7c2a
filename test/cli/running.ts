import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import { BIN, type World } from '../world.ts';

/** Starts `reins`, for a test that acts while the command runs. */
export function running(world: World, ...args: string[]) {
  const child = spawn(process.execPath, [BIN, ...args], { env: world.env, cwd: world.home });
  const printed = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (chunk) => (printed.stdout += chunk));
  child.stderr.setEncoding('utf8').on('data', (chunk) => (printed.stderr += chunk));
  onTestFinished(() => void child.kill());
  const ended = once(child, 'close').then(([code]) => ({ code, ...printed }));
  return { child, printed, ended };
}
