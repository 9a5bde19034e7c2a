import { glob } from 'node:fs/promises';
import { join, relative } from 'node:path';
import fuzzysort, { type Snapshot } from 'fuzzysort';
import { repositoryRoot, type Git } from '../git/git.ts';
import { NO_PROGRAMS } from '../git/programs.ts';

const MOST_FOUND = 30;
const MOST_WALKED = 50_000;
/** Long enough for one bout of typing. The next reads the folder again. */
const KEEP_MS = 30_000;

interface Listing {
  cwd: string;
  paths: Promise<{ first: string[]; all: Snapshot }>;
}

/** Fuzzy search over the paths of the project last asked about. */
export class FileFinder {
  #listing: Listing | undefined;
  #expiry: NodeJS.Timeout | undefined;

  /** An empty text begins a bout of typing. */
  async find(git: Git, text: string): Promise<string[]> {
    if (!text || this.#listing?.cwd !== git.cwd) {
      const paths = pathsIn(git).then((all) => ({
        first: all.slice(0, MOST_FOUND),
        all: fuzzysort.snapshot(all),
      }));
      this.#listing = { cwd: git.cwd, paths };
    }
    clearTimeout(this.#expiry);
    this.#expiry = setTimeout(() => (this.#listing = undefined), KEEP_MS).unref();
    const { first, all } = await this.#listing.paths;
    return text
      ? fuzzysort.go(text, all, { limit: MOST_FOUND, threshold: 0 }).map(({ target }) => target)
      : first;
  }
}

async function pathsIn(git: Git): Promise<string[]> {
  const { cwd } = git;
  if (repositoryRoot(cwd))
    return git
      .with(NO_PROGRAMS)
      .list(['ls-files', '-z', '--cached', '--others', '--exclude-standard', '--deduplicate']);
  const paths = [];
  for await (const entry of glob('**', {
    cwd,
    withFileTypes: true,
    exclude: ({ name }) => name === 'node_modules',
  })) {
    if (
      entry.isFile() &&
      paths.push(relative(cwd, join(entry.parentPath, entry.name))) >= MOST_WALKED
    )
      break;
  }
  return paths;
}
