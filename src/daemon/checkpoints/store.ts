import { chmodSync, constants, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative, resolve, sep } from 'node:path';
import { diskPath } from '../../platform/lossless-text.ts';
import { nulEnded, type Git } from '../git/git.ts';
import { inBackground, NO_PROGRAMS } from '../git/programs.ts';
import type { Snapshot } from './change.ts';
import { Exclusions } from './exclusions.ts';
import { statsOf } from './file-times.ts';
import { writeFormat } from './format.ts';
import { Objects } from './objects.ts';

/** From this many files on, they go into one pack instead of a file each. */
const PACK_FROM = 200;
const SLOW_MS = 1000;

const SETTINGS = {
  ...NO_PROGRAMS,
  'core.autocrlf': 'false',
  'core.compression': '1',
  'core.ignoreStat': 'false',
  'core.logAllRefUpdates': 'false',
  'core.splitIndex': 'false',
  'core.sparseCheckout': 'false',
  'core.untrackedCache': 'false',
  'gc.auto': '0',
  // A message may be waiting for a clean-up, and looking for deltas is most of its time.
  'pack.window': '0',
};

export interface Location {
  /** The top of the project's repository. */
  root: string;
  folder: string;
  /** The engines' and Reins's own files and folders. */
  privatePaths: string[];
}

/**
 * A project's checkpoints, in a repository of Reins's own. It has its own index and objects, reads
 * none of the project's git settings, and stores bytes as they are.
 */
export class CheckpointStore {
  /** The project's own repository. */
  readonly project: Git;
  readonly root: string;
  readonly folder: string;
  readonly objects: Objects;
  readonly exclusions: Exclusions;
  /** Where the project's repository logs each move of `HEAD`. Known after the first snapshot. */
  reflogFile = '';
  /** About how much has been stored since the last clean-up. */
  addedBytes = 0;
  readonly #git: Git;
  #listOptions: string[] | undefined;
  /** The tree of the index as it stands. */
  #tree: string | undefined;
  #folders: { tree: string; list: Promise<string[]> } | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(project: Git, { root, folder, privatePaths }: Location) {
    this.project = project;
    this.root = root;
    this.folder = folder;
    this.#git = project.with(SETTINGS, {
      GIT_DIR: folder,
      GIT_WORK_TREE: root,
      GIT_INDEX_FILE: join(folder, 'index'),
    });
    this.objects = new Objects(this.#git, relative(root, project.cwd).replaceAll(sep, '/'));
    this.exclusions = new Exclusions(project, root, privatePaths);
  }

  snapshot(): Promise<Snapshot> {
    return this.exclusively(async () => {
      if (this.#listOptions && existsSync(join(this.folder, 'HEAD'))) return this.#read([]);
      const first = await this.#read(await this.#prepare());
      // A project's first copy is no history that a clean-up could remove.
      this.addedBytes = 0;
      // Making that copy can take seconds, in which the person may have saved a file.
      return Date.now() - first.at > SLOW_MS ? this.#read([]) : first;
    });
  }

  /** The project's folders in a tree. The last answer is kept, since most turns add no folder. */
  foldersIn(tree: string): Promise<string[]> {
    if (this.#folders?.tree !== tree)
      this.#folders = { tree, list: this.objects.foldersIn(tree).catch(() => []) };
    return this.#folders.list;
  }

  /**
   * Changes the files from one snapshot, the latest, to another. It refuses if they are no longer
   * as in the first.
   */
  checkOut(from: string, to: string): Promise<void> {
    return this.exclusively(async () => {
      const { cwd } = this.project;
      const edits = await this.objects.editsBetween(from, to);
      const modes = edits
        .map(({ path }) => statsOf(cwd, path))
        .map((was) => was?.isFile() && was.mode);
      this.#tree = undefined;
      await this.#git.text(['read-tree', '-m', '-u', from, to]);
      // Git writes a file anew and knows only whether it is executable, so a private one would be opened up.
      for (const [index, { path }] of edits.entries()) {
        const was = modes[index];
        const now = statsOf(cwd, path);
        if (was && now?.isFile() && (was & constants.S_IXUSR) === (now.mode & constants.S_IXUSR))
          chmodSync(diskPath(cwd, path), was);
      }
    });
  }

  /** Those of these files that a snapshot would take if they were there. */
  async keepableAmong(paths: string[]): Promise<Set<string>> {
    if (paths.length === 0) return new Set();
    const git = await inBackground(this.project);
    // It fails if none is ignored.
    const ignored = await git
      .list(['check-ignore', '-z', '--stdin'], nulEnded(paths))
      .catch(() => []);
    return new Set((await this.exclusions.sort(paths)).kept).difference(new Set(ignored));
  }

  /** Whether the project is a folder that its repository ignores. */
  async isIgnored(): Promise<boolean> {
    if (this.project.cwd === this.root) return false;
    return !!(await this.#git.maybe(['check-ignore', '--no-index', '.']));
  }

  /** Runs work that uses the index or removes objects, one piece at a time. */
  exclusively<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#queue.then(work);
    this.#queue = result.catch(() => undefined);
    return result;
  }

  /** The next snapshot reads every file again. */
  forgetIndex(): void {
    rmSync(join(this.folder, 'index'), { force: true });
    this.#listOptions = undefined;
  }

  /** Brings the index up to date. `ignored` are files to take in although git's rules ignore them. */
  async #read(ignored: string[]): Promise<Snapshot> {
    const at = Date.now();
    const { gone, changed, added } = await this.#differences();
    const { kept, skipped, keptBytes } = await this.exclusions.sort([
      ...changed,
      ...added,
      ...ignored,
    ]);
    // A file that has grown past the limit leaves the index, as if it were gone.
    const dropped = [...gone, ...new Set(changed).difference(new Set(kept))];
    if (!this.#tree || kept.length + dropped.length > 0) {
      this.#tree = undefined;
      await this.#updateIndex(kept, dropped);
      this.#tree = await this.#git.text(['write-tree', '--missing-ok']);
      this.addedBytes += keptBytes;
    }
    return { tree: this.#tree, at, skipped };
  }

  async #differences(): Promise<Record<'gone' | 'changed' | 'added', string[]>> {
    const [statuses, added] = await Promise.all([
      this.#git.list(['diff-files', '-z', '--name-status', '--relative']),
      this.#git.list(['ls-files', '-z', '--others', ...(this.#listOptions ?? [])]),
    ]);
    const { gone = [], changed = [] } = Object.groupBy(
      statuses.filter((_, index) => index % 2 === 1),
      (_, index) => (statuses[2 * index] === 'D' ? 'gone' : 'changed'),
    );
    return { gone, changed, added };
  }

  async #updateIndex(kept: string[], dropped: string[]): Promise<void> {
    const isMany = kept.length >= PACK_FROM;
    const git = isMany ? this.#git.with({ 'core.bigFileThreshold': '0' }) : this.#git;
    const update = (options: string[], paths: string[]): Promise<string> =>
      git.text(['update-index', ...options, '-z', '--stdin'], nulEnded(paths));
    if (dropped.length > 0) await update(['--force-remove'], dropped);
    if (kept.length > 0) await update(['--add', '--remove', '--replace'], kept);
  }

  /** Gives the files that the project tracks although its rules would ignore them. */
  async #prepare(): Promise<string[]> {
    const attributes = join(this.folder, 'info/attributes');
    if (!existsSync(attributes)) {
      writeFormat(this.folder);
      mkdirSync(join(this.folder, 'info'), { recursive: true });
      await this.project.text(['init', '--quiet', '--template=', '--bare', this.folder]);
      writeFileSync(attributes, '* -text -filter -ident -working-tree-encoding\n');
    }
    // Only a daemon that was killed can have left it.
    rmSync(join(this.folder, 'index.lock'), { force: true });
    const git = await inBackground(this.project);
    const [rulesFile = '', reflogFile = ''] = (
      await git.text(['rev-parse', '--git-path', 'info/exclude', '--git-path', 'logs/HEAD'])
    )
      .split('\n')
      .map((path) => resolve(git.cwd, path));
    const ignored = await git.list([
      'ls-files',
      '-z',
      '--cached',
      '--ignored',
      '--exclude-standard',
    ]);
    this.reflogFile = reflogFile;
    this.#tree = undefined;
    this.#listOptions = [
      '--exclude-standard',
      ...(existsSync(rulesFile) ? [`--exclude-from=${rulesFile}`] : []),
      ...this.exclusions.options,
    ];
    return ignored;
  }
}
