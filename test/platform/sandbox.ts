import { type ChildProcess, execFile, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { onTestFinished } from 'vitest';

export const onWindows = process.platform === 'win32';

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'reins проект & '));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function bareEnvironment(home = temporaryFolder()) {
  return { HOME: home, PATH: '/usr/bin:/bin', SystemRoot: process.env.SystemRoot };
}

/** Node's arguments for a script in which `platform` is the named module of src/platform. */
export function scriptUsing(module: string, script: string) {
  const url = new URL(`../../src/platform/${module}.ts`, import.meta.url).href;
  return ['--input-type=module', '-e', `import * as platform from "${url}"; ${script}`];
}

/** Evaluates an expression in a process that has only the given environment. */
export async function evaluate(module: string, expression: string, env: NodeJS.ProcessEnv) {
  const args = scriptUsing(module, `console.log(JSON.stringify(await ${expression}))`);
  const { stdout } = await promisify(execFile)(process.execPath, args, { env });
  return JSON.parse(stdout);
}

/** Puts a program in the folder that records its pid and its arguments, then runs `script`. */
export function standIn(folder: string, name: string, script = '') {
  const path = join(folder, name);
  const record = 'printf "%s\\n" $$ "$@" > "$0.tmp"; /bin/mv "$0.tmp" "$0.call"';
  writeFileSync(path, `#!/bin/sh\n${record}\n${script}\n`, { mode: 0o755 });
  return () => {
    if (!existsSync(`${path}.call`)) return undefined;
    const [pid, ...args] = readFileSync(`${path}.call`, 'utf8').trimEnd().split('\n');
    return { pid: Number(pid), args };
  };
}

export function isRunning(pid: number) {
  if (onWindows) {
    return spawnSync('tasklist', ['/FI', `PID eq ${pid}`]).stdout.includes(` ${pid} `);
  }
  const state = spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' });
  return /^[^Z]/.test(state.stdout.trim());
}

/** Reads the pid that a process prints once it is ready, and ends that process after the test. */
export async function printedPid(child: ChildProcess) {
  const [line] = await once(createInterface(child.stdout!), 'line');
  const pid = Number(line);
  onTestFinished(() => {
    if (isRunning(pid)) process.kill(pid, 'SIGKILL');
  });
  return pid;
}
