import { execFile } from 'node:child_process';
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { promisify } from 'node:util';

export const MARK = 'REINS_OWNER';

export interface LiveProcess {
  pid: number;
  parentPid: number;
  /** The pid and the start time: a pid alone may be given to another process. */
  identity: string;
  mark: string | undefined;
}

/** Every process but the zombies. Not for Windows, which shows no one's environment. */
export async function liveProcesses(): Promise<LiveProcess[]> {
  return process.platform === 'linux' ? fromProc() : fromPs();
}

/** On Linux, the time of its start tells the process from a later one with its pid. */
export function isAlive(pid: number, startTime?: string): boolean {
  if (process.platform !== 'linux') return sendSignal(pid, 0);
  const started = statOf(pid)?.startTime;
  return started !== undefined && started === (startTime ?? started);
}

/** The `NAME=value` entries that a process was started with. Only Linux gives them exactly. */
export function startingEnvironment(pid: number): string[] {
  return readProc(pid, 'environ')?.split('\0') ?? [];
}

/** Only Linux says this cheaply. */
export function workingFolder(pid: number): string | undefined {
  try {
    return readlinkSync(`/proc/${pid}/cwd`);
  } catch {
    return undefined;
  }
}

/** The command lines of those of these processes that are still alive. */
export async function commandLines(pids: number[]): Promise<string[]> {
  if (process.platform === 'linux' || pids.length === 0) {
    const lines = pids.map((pid) => readProc(pid, 'cmdline')?.replaceAll('\0', ' ').trim() ?? '');
    return lines.filter(Boolean);
  }
  const listing = promisify(execFile)('/bin/ps', ['-ww', '-o', 'command=', '-p', pids.join()]);
  // `ps` fails if all of them have ended.
  const { stdout } = await listing.catch(() => ({ stdout: '' }));
  return stdout.split('\n').filter(Boolean);
}

function readProc(pid: number, file: string): string | undefined {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    // It has ended since it was listed, or it is another user's.
    return undefined;
  }
}

function markIn(entries: string[]): string | undefined {
  return entries.findLast((entry) => entry.startsWith(`${MARK}=`))?.slice(MARK.length + 1);
}

/** Nothing for a process that has ended, even if it is still a zombie. */
function statOf(pid: number): { parentPid?: string; startTime?: string } | undefined {
  const stat = readProc(pid, 'stat');
  // The program's name comes first, in brackets, and may itself hold spaces and brackets.
  const fields = stat?.slice(stat.lastIndexOf(')') + 2).split(' ');
  return !fields || fields[0] === 'Z' || fields[0] === 'X'
    ? undefined
    : { parentPid: fields[1], startTime: fields[19] };
}

function fromProc(): LiveProcess[] {
  const pids = readdirSync('/proc').map(Number).filter(Number.isInteger);
  return pids.flatMap((pid) => {
    const { parentPid, startTime } = statOf(pid) ?? {};
    if (!startTime) return [];
    const mark = markIn(startingEnvironment(pid));
    return { pid, parentPid: Number(parentPid), identity: `${pid} ${startTime}`, mark };
  });
}

async function fromPs(): Promise<LiveProcess[]> {
  const columns = 'pid=,ppid=,stat=,lstart=,command=';
  const listing = promisify(execFile)('/bin/ps', ['-axEww', '-o', columns], {
    env: { LC_ALL: 'C' },
    maxBuffer: Infinity,
  });
  return (await listing).stdout.split('\n').flatMap((line) => {
    const [id, parentPid, state, ...words] = line.trim().split(/ +/);
    const pid = Number(id);
    if (!state || state.startsWith('Z') || pid === listing.child.pid) return [];
    const identity = `${pid} ${words.slice(0, 5).join(' ')}`;
    return { pid, parentPid: Number(parentPid), identity, mark: markIn(words) };
  });
}

/** The chosen processes and all their descendants. */
export function withDescendants(
  table: LiveProcess[],
  isChosen: (entry: LiveProcess) => boolean,
): LiveProcess[] {
  const children = Map.groupBy(table, (entry) => entry.parentPid);
  const found = new Set(table.filter(isChosen));
  // A Set's loop also visits what is added on the way.
  for (const { pid } of found) children.get(pid)?.forEach((child) => found.add(child));
  return [...found];
}

/** False if the process has gone already or is not ours to end (started through sudo, say). */
export function sendSignal(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}
