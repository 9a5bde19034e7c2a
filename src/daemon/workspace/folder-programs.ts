/** Finds the programs that Reins has started in a folder, including those that have detached. */
import { hash } from 'node:crypto';
import {
  commandLines,
  liveProcesses,
  withDescendants,
  workingFolder,
  type LiveProcess,
} from '../../platform/process-table.ts';
import { endAll } from '../../platform/processes.ts';
import { isInProject } from './paths.ts';

const idOf = (cwd: string): string => hash('sha256', cwd).slice(0, 16);

/** It begins as the engines' marks do, so a set-up that a crash cuts short is ended with them. */
export const setUpOwner = (owner: string, cwd: string): string => `${owner}/${idOf(cwd)}`;

/** It differs from the engines' marks, since what a person detaches should outlive a crash. */
export const terminalMark = (owner: string, cwd: string): string => `${owner}:${idOf(cwd)}`;

export interface Folder {
  owner: string;
  root: string;
  /** The folders of the sessions in it. */
  cwds: string[];
  /** The process ids of its terminals' shells. */
  shells: number[];
}

export interface FolderPrograms {
  /** The command line of each, without the programs that it has started in turn. */
  commands: string[];
  /** Resolves when all of them have ended. */
  end(): Promise<void>;
}

export async function programsIn({ owner, root, cwds, shells }: Folder): Promise<FolderPrograms> {
  const marks = cwds.flatMap((cwd) => [setUpOwner(owner, cwd), terminalMark(owner, cwd)]);
  function belongs({ pid, parentPid, mark }: LiveProcess): boolean {
    if (shells.includes(pid) || marks.some((own) => mark?.startsWith(own))) return true;
    // An agent's leftovers have their engine's mark. The daemon's own children serve other folders.
    if (!mark?.startsWith(owner) || parentPid === process.pid) return false;
    const folder = workingFolder(pid);
    return folder !== undefined && isInProject(root, folder);
  }

  // Windows shows no marks. There, the programs of a terminal end with it.
  const all = process.platform === 'win32' ? [] : withDescendants(await liveProcesses(), belongs);
  const jobs = all.filter(({ pid }) => !shells.includes(pid));
  const jobIds = new Set(jobs.map(({ pid }) => pid));
  const outermost = jobs.filter(({ parentPid }) => !jobIds.has(parentPid));
  const found = new Set(all.map(({ identity }) => identity));
  return {
    commands: (await commandLines(outermost.map(({ pid }) => pid))).toSorted(),
    end: () => endAll((entry) => found.has(entry.identity) || belongs(entry)),
  };
}
