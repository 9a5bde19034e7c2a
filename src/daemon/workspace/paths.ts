import { existsSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { ReinsError } from '../../protocol/errors.ts';

/** The real path of a folder as a person names it: absolute, or from `~`. */
export function realFolder(named: string): string {
  const path = named.replace(/^~(?=$|[/\\])/, homedir);
  if (!isAbsolute(path)) {
    throw new ReinsError(
      'invalid-params',
      `${named} is not a full path. Start it at the root or ~.`,
    );
  }
  if (!existsSync(path)) throw new ReinsError('not-found', `The folder ${path} does not exist.`);
  if (!statSync(path).isDirectory()) {
    throw new ReinsError('invalid-params', `${path} is a file. Choose a folder.`);
  }
  return realpathSync.native(path);
}

/** Where a path leads, through any links, even if its last parts do not exist yet. */
export function realPath(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  const parent = dirname(path);
  return parent === path ? path : join(realPath(parent), basename(path));
}

export function isInProject(cwd: string, path: string): boolean {
  const way = relative(realPath(cwd), realPath(resolve(cwd, path)));
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}
