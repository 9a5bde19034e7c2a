// Started from an icon, Reins gets a bare environment: a person's tools and proxy are often set
// only in their shell's profile.
import { existsSync } from 'node:fs';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir, userInfo } from 'node:os';
import { basename, delimiter, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import {
  liveProcesses,
  MARK,
  sendSignal,
  startingEnvironment,
  withDescendants,
} from './process-table.ts';
import { type OwnedProcess, spawnOwned } from './processes.ts';

const PROFILE_LIMIT_MS = 3000;
const LAST_CHANCE_MS = 500;
const SYSTEM_FOLDERS = new Set(
  ['', '/usr', '/usr/local'].flatMap((prefix) => [`${prefix}/bin`, `${prefix}/sbin`]),
);

const REPORT = 'REINS_ENVIRONMENT_FILE';
// To a file, where nothing that a profile prints can get mixed in. Through sh, so that fish, csh
// and nushell all read the command alike.
const WRITE_REPORT = `/bin/sh -c '/usr/bin/env -0 > "$${REPORT}"'`;
const ABOUT_THE_SHELL_ITSELF = new Set([REPORT, MARK, 'PWD', 'OLDPWD', 'SHLVL', '_']);

/** `process.env`, completed with what the person's login shell sets. Never rejects. */
export async function loginEnvironment(): Promise<NodeJS.ProcessEnv> {
  if (process.platform === 'win32') return windowsEnvironment();
  // Without a shell or a temporary folder, agents still work with what we have.
  const login = parseEntries(await askLoginShell().catch(() => []));
  return { ...login, ...process.env, PATH: joinPaths(process.env.PATH, login.PATH) };
}

/**
 * Windows looks for a program in its working folder first, where a project could keep a `git.exe`.
 * That is switched off for what Reins starts, and left as it is for the person's own commands.
 */
function windowsEnvironment(): NodeJS.ProcessEnv {
  const env = { ...process.env };
  process.env.NoDefaultCurrentDirectoryInExePath = '1';
  return env;
}

/** A folder that the person put on PATH for this run wins; the system's keep the profile's order. */
function joinPaths(own = '', login = ''): string {
  const ownFolders = own.split(delimiter);
  const chosen = ownFolders.filter((folder) => !SYSTEM_FOLDERS.has(folder));
  const folders = new Set([...chosen, ...login.split(delimiter), ...ownFolders]);
  return [...folders].filter(Boolean).join(delimiter);
}

function parseEntries(entries: string[]): NodeJS.ProcessEnv {
  const env: NodeJS.ProcessEnv = {};
  for (const entry of entries) {
    const [name, ...value] = entry.split('=');
    if (name && !ABOUT_THE_SHELL_ITSELF.has(name)) env[name] = value.join('=');
  }
  return env;
}

async function askLoginShell(): Promise<string[]> {
  const folder = await mkdtemp(join(tmpdir(), 'reins-'));
  const report = join(folder, 'environment');
  let shell: OwnedProcess | undefined;
  try {
    shell = startLoginShell(report);
    const soFar = (await endsWithin(shell, PROFILE_LIMIT_MS)) ? [] : await unstick(shell);
    return existsSync(report) ? (await readFile(report, 'utf8')).split('\0') : soFar;
  } finally {
    // An interactive shell ignores SIGTERM.
    if (shell?.child.pid !== undefined) shell.child.kill('SIGKILL');
    await rm(folder, { recursive: true, force: true });
    await shell?.end();
  }
}

function startLoginShell(report: string): OwnedProcess {
  const shell = process.env.SHELL || userInfo().shell || '/bin/sh';
  // Interactive too, since version managers live in .zshrc and .bashrc. csh takes -l only alone.
  const flags = /^t?csh$/.test(basename(shell)) ? ['-i', '-c'] : ['-i', '-l', '-c'];
  return spawnOwned('login-shell', shell, [...flags, WRITE_REPORT], {
    env: { ...process.env, [REPORT]: report },
    stdio: 'ignore',
    // In our session, an interactive shell would take over the person's terminal.
    detached: true,
  });
}

function endsWithin(shell: OwnedProcess, ms: number): Promise<boolean> {
  return Promise.race([shell.exited.then(() => true), delay(ms, false, { ref: false })]);
}

/**
 * Ends the command that a profile hangs in, so that the rest of it can run. In case it hangs again,
 * returns that command's environment, which holds what the profile had exported by then.
 */
async function unstick(shell: OwnedProcess): Promise<string[]> {
  const table = await liveProcesses();
  const commands = withDescendants(table, ({ parentPid }) => parentPid === shell.child.pid);
  const soFar = commands.flatMap(({ pid }) => startingEnvironment(pid));
  for (const { pid } of commands) sendSignal(pid, 'SIGKILL');
  await endsWithin(shell, LAST_CHANCE_MS);
  return soFar;
}
