import { lstatSync, readdirSync } from 'node:fs';
import { decodeLosslessly, diskPath } from '../../platform/lossless-text.ts';

/**
 * Whether something that stays, such as an ignored file, is where this file or one of its folders
 * belongs.
 */
export function isTaken(root: string, path: string, isRemoved: (path: string) => boolean): boolean {
  const parts = path.split('/');
  for (let depth = 1; depth <= parts.length; depth++) {
    const part = parts.slice(0, depth).join('/');
    const stats = lstatSync(diskPath(root, part), { throwIfNoEntry: false });
    if (!stats?.isDirectory()) return !!stats && !isRemoved(part);
  }
  return filesUnder(root, path).some((file) => !isRemoved(file));
}

function* filesUnder(root: string, folder: string): Generator<string> {
  const entries = readdirSync(diskPath(root, folder), { encoding: 'buffer', withFileTypes: true });
  for (const entry of entries) {
    const path = `${folder}/${decodeLosslessly(entry.name)}`;
    if (entry.isDirectory()) yield* filesUnder(root, path);
    else yield path;
  }
}
