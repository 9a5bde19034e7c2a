/** Finds the repository that a folder belongs to. */
import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { messageOf, ReinsError } from '../../protocol/errors.ts';
import type { Git } from './git.ts';

/**
 * A quick test that starts no process. Only a "no" is certain: a `.git` may be empty or broken, as
 * when a sandbox that was killed leaves one behind.
 */
export function mayBeInRepository(folder: string): boolean {
  if (existsSync(join(folder, '.git'))) return true;
  return dirname(folder) !== folder && mayBeInRepository(dirname(folder));
}

/** The top of the working tree that git itself finds from its folder, if there is one. */
export function repositoryRoot(git: Git): Promise<string | undefined> {
  return requireRepositoryRoot(git).catch(() => undefined);
}

/** Like `repositoryRoot`, but it rejects with the reason when there is none. */
export async function requireRepositoryRoot(git: Git): Promise<string> {
  const notFound = new ReinsError(
    'not-found',
    `${git.cwd} is not in a git repository. Run \`git init\` there to see changes here.`,
  );
  if (!mayBeInRepository(git.cwd)) throw notFound;
  const answer = await git
    .with({}, { LC_ALL: 'C' })
    .text(['rev-parse', '--is-inside-work-tree', '--show-cdup'])
    .catch((error: unknown) => {
      // Git exits with one code for every reason. Others, such as a wrong owner, are worth showing.
      throw messageOf(error).includes('not a git repository (or any') ? notFound : error;
    });
  const [isInside, wayUp = ''] = answer.split('\n');
  if (isInside !== 'true') throw notFound;
  return resolve(git.cwd, wayUp);
}
