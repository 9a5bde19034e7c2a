// Engines start commands in sessions of their own, and a crash orphans them, so neither a process
// group nor the process tree finds them all. A mark in the environment is inherited through both.
import { type ChildProcess, execFile, spawn, type SpawnOptions } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import {
  type LiveProcess,
  liveProcesses,
  MARK,
  sendSignal,
  withDescendants,
} from './process-table.ts';
import { windowsProgram } from './windows-programs.ts';

const GRACE_MS = 2000;
const LONGEST_PAUSE_MS = 100;

export interface OwnedProcess {
  child: ChildProcess;
  /** Never rejects; `error` is a failure to spawn. Output may still arrive afterwards. */
  exited: Promise<{ code: number | null; signal: string | null; error?: Error }>;
  /** Ends the child and all that it started. Resolves when none of them is left. */
  end(this: void): Promise<void>;
}

/** Like `spawn`, it throws at once for what can never start, such as a `cwd` that is a file. */
export function spawnOwned(
  owner: string,
  command: string,
  args: string[],
  options: SpawnOptions,
): OwnedProcess {
  const mark = `${owner}/${randomUUID()}`;
  const env = { ...(options.env ?? process.env), [MARK]: mark };
  const child = spawn(command, args, { ...options, env, shell: false, windowsHide: true });

  const exited: OwnedProcess['exited'] = new Promise((resolve) => {
    child.on('exit', (code, signal) => resolve({ code, signal }));
    child.on('error', (error) => {
      // A failed kill() or send() is reported here too, and the child lives on.
      if (child.pid === undefined) resolve({ code: null, signal: null, error });
    });
  });
  const livePid = () => (child.exitCode === null && !child.signalCode ? child.pid : undefined);

  async function end(): Promise<void> {
    if (process.platform === 'win32') await endWindowsTree(livePid());
    else await endAll((entry) => entry.mark === mark || entry.pid === livePid());
    // In case the system's own means did not reach it.
    if (livePid() !== undefined) child.kill('SIGKILL');
    await exited;
  }

  return { child, exited, end };
}

/** Ends what `spawnOwned` started for this owner, in this process or in one that crashed. */
export function endOwnedBy(owner: string): Promise<void> {
  return endAll(({ mark }) => mark?.startsWith(`${owner}/`) === true);
}

/** Ends every other process that carries this process's own mark. */
export async function endOwnMark(): Promise<void> {
  const own = process.env[MARK];
  if (own) await endAll(({ mark }) => mark === own);
}

/** For a process that must outlive whatever started us. */
export function withoutMark(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const { [MARK]: _mark, ...rest } = env;
  return rest;
}

/** Ends the chosen processes and their descendants. Resolves when none of them is left. */
export async function endAll(isTarget: (entry: LiveProcess) => boolean): Promise<void> {
  // Windows hides marks. There, libuv's job object ends a Node process's children along with it.
  if (process.platform === 'win32') return;

  // Remembered, since a descendant without a mark loses its link to us when its parent ends.
  const asked = new Set<string>();
  const outOfReach = new Set<string>();
  const findLeft = async () =>
    withDescendants(
      await liveProcesses(),
      (entry) => isTarget(entry) || asked.has(entry.identity),
    ).filter(({ pid, identity }) => pid !== process.pid && !outOfReach.has(identity));

  const deadline = performance.now() + GRACE_MS;
  for (let pause = 5; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    let left = await findLeft();
    // One look can miss a process that forks and exits, or execs, while the table is read.
    if (left.length === 0) left = await findLeft();
    if (left.length === 0) return;

    const signal = performance.now() < deadline ? 'SIGTERM' : 'SIGKILL';
    for (const { pid, identity } of left) {
      // Many programs take a second SIGTERM as the order to skip their clean-up.
      if (signal === 'SIGTERM' && asked.has(identity)) continue;
      asked.add(identity);
      if (!sendSignal(pid, signal)) outOfReach.add(identity);
    }
    await delay(pause);
  }
}

/** Forced, because a console program without a window cannot be asked to close. */
async function endWindowsTree(pid: number | undefined): Promise<void> {
  if (pid === undefined) return;
  const args = ['/PID', String(pid), '/T', '/F'];
  // taskkill fails if any process of the tree ends by itself first, which is as good.
  await new Promise((resolve) => {
    execFile(windowsProgram('taskkill.exe'), args, { windowsHide: true }, resolve);
  });
}
