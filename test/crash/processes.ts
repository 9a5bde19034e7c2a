// Finds a world's processes by descent, without the product's own means of finding them.
import { readdirSync, readFileSync } from 'node:fs';

export const HAS_PROC = process.platform === 'linux';

export interface Process {
  pid: number;
  parent: number;
  /** Tells it from a later process with the same pid. */
  started: string;
  args: string[];
}

function inspect(pid: number): Process | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    if (fields[0] === 'Z') return undefined;
    const args = readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0');
    return { pid, parent: Number(fields[1]), started: fields[19], args };
  } catch {
    // It has ended.
    return undefined;
  }
}

/** A process and all its descendants. */
export function treeOf(root: number) {
  const pids = readdirSync('/proc').map(Number).filter(Number.isInteger);
  const all = pids.flatMap((pid) => inspect(pid) ?? []);
  const tree = all.filter(({ pid }) => pid === root);
  for (const { pid } of tree) tree.push(...all.filter(({ parent }) => parent === pid));
  return tree;
}

export function stillAlive(processes: Process[]) {
  return processes.filter(({ pid, started }) => inspect(pid)?.started === started);
}

export function signal(processes: Process[], name: NodeJS.Signals) {
  for (const { pid } of stillAlive(processes)) {
    try {
      process.kill(pid, name);
    } catch (error) {
      if (error.code !== 'ESRCH') throw error;
    }
  }
}
