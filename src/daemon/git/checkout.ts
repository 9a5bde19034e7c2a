import { existsSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { Git } from './git.ts';
import { inScratch } from './scratch.ts';
import { readSettings, type Setting } from './settings.ts';

/** A project's folder in the person's own repository. Paths are relative to that folder. */
export interface Checkout {
  git: Git;
  /** The way from the top of the repository to the project, such as `app/`. */
  prefix: string;
  gitFolder: string;
  indexFile: string;
  settings: Setting[];
}

export async function openCheckout(git: Git): Promise<Checkout> {
  const [places, settings] = await Promise.all([
    git.text(['rev-parse', '--show-prefix', '--absolute-git-dir', '--git-path', 'index']),
    readSettings(git),
  ]);
  const [prefix = '', gitFolder = '', indexFile = ''] = places.split('\n');
  return { git, prefix, gitFolder, indexFile: resolve(git.cwd, indexFile), settings };
}

/** The last commit's tree, or the empty tree if there is no commit yet. */
export async function baseTree(git: Git): Promise<string> {
  return (
    (await git.maybe(['rev-parse', '--verify', 'HEAD^{tree}'])) ??
    git.text(['hash-object', '-t', 'tree', '--stdin'])
  );
}

/** Does some work with a private copy of the index, which no other program can change or see. */
export function withIndexCopy<Result>(
  checkout: Checkout,
  work: (copy: Checkout) => Promise<Result>,
): Promise<Result> {
  return inScratch(async (folder) => {
    const indexFile = join(folder, 'index');
    // Git compares the index's own time with its entries' to catch a file edited just after them.
    if (existsSync(checkout.indexFile))
      await cp(checkout.indexFile, indexFile, { preserveTimestamps: true, dereference: true });
    const git = checkout.git.with({ 'core.splitIndex': 'false' }, { GIT_INDEX_FILE: indexFile });
    return work({ ...checkout, git, indexFile });
  });
}
