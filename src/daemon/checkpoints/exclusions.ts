/** Decides which files never enter a checkpoint, beyond those that git ignores. */
import { accessSync, constants, readFileSync, type Stats } from 'node:fs';
import { homedir } from 'node:os';
import { join, relative, sep } from 'node:path';
import { setImmediate as yieldToRequests } from 'node:timers/promises';
import { diskPath } from '../../platform/lossless-text.ts';
import { realPath } from '../../platform/paths.ts';
import type { Git } from '../git/git.ts';
import { inBackground } from '../git/programs.ts';
import { isInProject } from '../workspace/paths.ts';
import { statsOf } from './file-times.ts';

const LARGEST_FILE_BYTES = 20_000_000;
/** A larger file is not searched for a private key. */
const LARGEST_KEY_BYTES = 20_000;
/** For more files than this, asking git which are tracked is quicker than reading them all. */
const FEW_FILES = 200;
const FILES_AT_ONCE = 1000;

/** Source files such as `secrets.ts` and templates such as `.env.example` are not on this list. */
const SECRET_NAMES = [
  /(^|\/)\.(ssh|gnupg|aws|azure|kube|password-store)\//,
  /(^|\/)(\.config\/(gh|gcloud|op|rclone)|\.local\/share\/keyrings|Library\/Keychains)\//,
  /(^|\/)\.env(rc)?(\.(?!(example|sample|template|dist)$)[^/]*)?$/,
  /(^|\/)(\.(npmrc|netrc|pgpass|pypirc|git-credentials|vault-token)|\.docker\/config\.json)$/,
  /(^|\/)(\.\w+_history|id_(rsa|dsa|ecdsa|ed25519)(_sk)?)$/,
  /(^|\/)\.?(credentials|secrets?)(\.(json|ya?ml|toml|ini|txt|env))?$/i,
  /\.(pem|key|p12|pfx|jks|keystore|kdbx|tfstate)$/i,
];
const PRIVATE_KEY = /(^|")-----BEGIN [A-Z ]*PRIVATE KEY/;

export class Exclusions {
  /** The same as `isPrivate`, for `git ls-files`, which then does not even enter those folders. */
  readonly options: string[];
  readonly #project: Git;
  readonly #home = realPath(homedir());
  readonly #private: string[];
  /** Each untracked secret with the time of its last change, so that git is asked about it once. */
  readonly #knownSecrets = new Map<string, number>();

  /** `privatePaths` are the engines' and Reins's own. A project inside one, such as a worktree, is kept. */
  constructor(project: Git, root: string, privatePaths: string[]) {
    const inside = privatePaths.filter((path) => isInProject(project.cwd, path)).map(realPath);
    const from = (folder: string): string[] =>
      inside.map((path) => relative(folder, path).replaceAll(sep, '/'));
    this.#project = project;
    this.#private = from(project.cwd);
    this.options = from(root).map(
      (path) => `--exclude=/${path.replaceAll(/[*?[\\ ]/g, '\\$&') || '*'}`,
    );
  }

  /** Whether it belongs to an engine or to Reins. Such a file is left out even if git tracks it. */
  isPrivate(path: string): boolean {
    return this.#private.some((own) => own === '' || `${path}/`.startsWith(`${own}/`));
  }

  /** Sorts files into those to keep and those to skip. Private files and folders are in neither. */
  async sort(paths: string[]): Promise<{ kept: string[]; skipped: string[]; keptBytes: number }> {
    const sorted = { kept: [] as string[], skipped: [] as string[], keptBytes: 0 };
    let tracked = paths.length > FEW_FILES ? await this.#trackedFiles() : undefined;
    for (const [index, path] of paths.entries()) {
      if (index % FILES_AT_ONCE === FILES_AT_ONCE - 1) await yieldToRequests();
      const stats = statsOf(this.#project.cwd, path);
      // Git lists a nested repository as a folder.
      if (this.isPrivate(path) || stats?.isDirectory()) continue;
      const changeTime = stats?.ctimeMs ?? 0;
      let isSecret = this.#knownSecrets.get(path) === changeTime;
      if (!isSecret && !tracked?.has(path) && this.#looksSecret(path, stats)) {
        tracked ??= await this.#trackedFiles();
        isSecret = !tracked.has(path);
      }
      if (isSecret) this.#knownSecrets.set(path, changeTime);
      const isKept = !isSecret && this.#canStore(path, stats);
      (isKept ? sorted.kept : sorted.skipped).push(path);
      if (isKept) sorted.keptBytes += stats?.size ?? 0;
    }
    return sorted;
  }

  async #trackedFiles(): Promise<Set<string>> {
    const git = await inBackground(this.#project);
    return new Set(await git.list(['ls-files', '-z', '--cached']));
  }

  #looksSecret(path: string, stats: Stats | undefined): boolean {
    const fullPath = join(this.#project.cwd, path);
    const isHiddenInHome = fullPath.startsWith(`${this.#home}${sep}.`);
    const name = isHiddenInHome ? relative(this.#home, fullPath).replaceAll(sep, '/') : path;
    if (SECRET_NAMES.some((pattern) => pattern.test(name))) return true;
    if (!stats?.isFile()) return false;
    // Programs keep their tokens in files that only the owner may read, under any name.
    if (isHiddenInHome && (stats.mode & (constants.S_IRGRP | constants.S_IROTH)) === 0) return true;
    try {
      return (
        stats.size <= LARGEST_KEY_BYTES &&
        PRIVATE_KEY.test(readFileSync(diskPath(fullPath), 'latin1'))
      );
    } catch {
      return false;
    }
  }

  /** One file that cannot be read, such as a container's, would fail every checkpoint. */
  #canStore(path: string, stats: Stats | undefined): boolean {
    if (!stats || stats.isSymbolicLink()) return true;
    try {
      accessSync(diskPath(this.#project.cwd, path), constants.R_OK);
      return stats.isFile() && stats.size <= LARGEST_FILE_BYTES;
    } catch {
      return false;
    }
  }
}
