/** Looks at and removes a project's files without ever following a link, as git does. */
import { lstatSync, type Stats } from 'node:fs';
import { rm, rmdir } from 'node:fs/promises';
import { posix } from 'node:path';
import { diskPath } from '../../platform/lossless-text.ts';

/** Nothing if the path does not exist, or if a link or a file is where one of its folders belongs. */
export function statInside(folder: string, path: string): Stats | undefined {
  const parent = posix.dirname(path);
  if (parent !== '.' && !statInside(folder, parent)?.isDirectory()) return undefined;
  return lstatSync(diskPath(folder, path), { throwIfNoEntry: false });
}

export function isFileOrLink(folder: string, path: string): boolean {
  return statInside(folder, path)?.isDirectory() === false;
}

/** An empty folder of that name goes too, and so do the folders that this leaves empty. */
export async function removeFile(folder: string, path: string): Promise<void> {
  const stats = statInside(folder, path);
  if (!stats) return;
  if (!stats.isDirectory()) await rm(diskPath(folder, path));
  let next = stats.isDirectory() ? path : posix.dirname(path);
  while (next !== '.' && (await removeIfEmpty(diskPath(folder, next)))) next = posix.dirname(next);
}

function removeIfEmpty(folder: string | Buffer): Promise<boolean> {
  return rmdir(folder).then(
    () => true,
    () => false,
  );
}
