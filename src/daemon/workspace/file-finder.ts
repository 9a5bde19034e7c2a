import { glob, stat } from 'node:fs/promises';
import { join, relative } from 'node:path';
import fuzzysort, { type Snapshot } from 'fuzzysort';
import type { Git } from '../git/git.ts';
import { NO_PROGRAMS } from '../git/programs.ts';
import { repositoryRoot } from '../git/repository.ts';

const MOST_FOUND = 30;
const MOST_WALKED = 50_000;
/** An index of 50,000 paths takes a fifth of a second to make, so it is kept for the next search. */
const KEEP_MS = 5 * 60_000;

interface Listing {
  paths: string[];
  index: Snapshot;
}

/** Fuzzy search over the paths of the project last asked about. */
export class FileFinder {
  #last: { cwd: string; listing: Promise<Listing> } | undefined;
  #expiry: NodeJS.Timeout | undefined;

  /** An empty text begins a bout of typing, and reads the folder again. */
  async find(git: Git, text: string): Promise<string[]> {
    const { cwd } = git;
    if (!text || this.#last?.cwd !== cwd)
      this.#last = { cwd, listing: list(git, this.#last?.listing) };
    clearTimeout(this.#expiry);
    this.#expiry = setTimeout(() => (this.#last = undefined), KEEP_MS).unref();
    const { paths, index } = await this.#last.listing;
    const found = text
      ? fuzzysort.go(text, index, { limit: MOST_FOUND, threshold: 0 }).map(({ target }) => target)
      : paths.slice(0, MOST_FOUND);
    // Git also lists deleted files and submodules.
    const stats = await Promise.all(
      found.map((path) => stat(join(cwd, path)).catch(() => undefined)),
    );
    return found.filter((_, at) => stats[at]?.isFile());
  }
}

async function list(git: Git, earlier: Promise<Listing> | undefined): Promise<Listing> {
  const [paths, known] = await Promise.all([pathsIn(git), earlier?.catch(() => undefined)]);
  const isSame =
    known?.paths.length === paths.length && paths.every((path, at) => path === known.paths[at]);
  return isSame ? known : { paths, index: fuzzysort.snapshot(paths) };
}

async function pathsIn(git: Git): Promise<string[]> {
  const { cwd } = git;
  if (await repositoryRoot(git))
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
