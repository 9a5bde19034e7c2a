import { existsSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, resolve } from 'node:path';
import { isInside } from '../../platform/paths.ts';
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

export function isInProject(cwd: string, path: string): boolean {
  return isInside(cwd, resolve(cwd, path));
}
