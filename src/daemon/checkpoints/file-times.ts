/** What the file system remembers of when a file changed. Times are in epoch milliseconds. */
import { lstatSync, type Stats } from 'node:fs';
import { posix } from 'node:path';
import { diskPath } from '../../platform/lossless-text.ts';

/** A file's times come from a coarser clock than `Date.now`, which lags by up to this. */
const CLOCK_LAG_MS = process.platform === 'win32' ? 16 : 10;

/** Something happened no sooner than `earliest` and no later than `latest`. */
export interface Moment {
  earliest: number;
  latest: number;
}

/** Gives nothing for a file that is gone or out of reach, as when its folder has become a file. */
export function statsOf(cwd: string, path: string): Stats | undefined {
  try {
    return lstatSync(diskPath(cwd, path), { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

export function momentOf(fileTime: number, noticedAt = Date.now()): Moment {
  // FAT and HFS+ keep whole seconds, so the time at which it was noticed is the better guess.
  if (fileTime % 1000 === 0 && noticedAt - fileTime < 2000)
    return { earliest: noticedAt, latest: noticedAt };
  const latest = Math.min(fileTime + CLOCK_LAG_MS, Math.max(fileTime, noticedAt));
  return { earliest: fileTime, latest };
}

/**
 * When a path changed, given that it has since `since`. A file that was deleted, or moved along
 * with its folder, has no such time of its own, and the nearest folder that does speaks for it.
 */
export function changedAt(cwd: string, path: string, since: number, noticedAt?: number): Moment {
  const moment = momentOf(statsOf(cwd, path)?.ctimeMs ?? 0, noticedAt);
  if (moment.latest >= since || path === '.') return moment;
  return changedAt(cwd, posix.dirname(path), since, noticedAt);
}

/** When a file was made. Where the file system does not say, it is when the file last changed. */
export function bornAt(cwd: string, path: string): Moment | undefined {
  const stats = statsOf(cwd, path);
  return stats && momentOf(stats.birthtimeMs || stats.ctimeMs);
}
