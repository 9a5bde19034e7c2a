import { spawnSync } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import { basename } from 'node:path';

/** Which of these files some process has locked. A lock file outlives a crash; its lock does not. */
export function lockedAmong(paths: string[]): string[] {
  if (paths.length === 0) return [];
  if (process.platform === 'win32') return paths.filter(refusesReading);
  if (process.platform === 'linux') {
    const inodes = new Set(readFileSync('/proc/locks', 'utf8').match(/(?<=:\w+:)\d+/g));
    return paths.filter((path) =>
      inodes.has(String(statSync(path, { throwIfNoEntry: false })?.ino)),
    );
  }
  const open = openAmong(paths);
  return paths.filter((path) => open.includes(`/${basename(path)}\n`));
}

function refusesReading(path: string): boolean {
  try {
    readFileSync(path);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EBUSY';
  }
}

/** Whoever has a lock file open on macOS holds its lock. `lsof` fails if any file is not open. */
function openAmong(paths: string[]): string {
  return spawnSync('/usr/sbin/lsof', ['-Fn', '--', ...paths], { encoding: 'utf8' }).stdout;
}
