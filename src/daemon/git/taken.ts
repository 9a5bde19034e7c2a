import { lstatSync, readdirSync } from 'node:fs';
import { join, relative, sep } from 'node:path';

/**
 * Whether something that stays, such as an ignored file, is where this file or one of its folders
 * belongs.
 */
export function isTaken(root: string, path: string, isRemoved: (path: string) => boolean): boolean {
  const parts = path.split('/');
  for (let depth = 1; depth <= parts.length; depth++) {
    const part = parts.slice(0, depth).join('/');
    const stats = lstatSync(join(root, part), { throwIfNoEntry: false });
    if (!stats?.isDirectory()) return !!stats && !isRemoved(part);
  }
  const inside = readdirSync(join(root, path), { recursive: true, withFileTypes: true });
  return inside.some(
    (entry) =>
      !entry.isDirectory() &&
      !isRemoved(relative(root, join(entry.parentPath, entry.name)).replaceAll(sep, '/')),
  );
}
