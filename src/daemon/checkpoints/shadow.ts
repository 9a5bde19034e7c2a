import {
  accessSync,
  chmodSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { nulEnded, type Git } from '../git/git.ts';
import { inBackground, NO_PROGRAMS } from '../git/programs.ts';
import { isInProject } from '../workspace/paths.ts';

/** Larger files are left out of checkpoints, as ignored ones are. */
const LARGEST_FILE_BYTES = 20_000_000;
/** From this many files on, they go into one pack instead of a file each. */
const PACK_FROM = 200;

const SETTINGS = {
  ...NO_PROGRAMS,
  'core.autocrlf': 'false',
  'core.compression': '1',
  'core.splitIndex': 'false',
  'core.sparseCheckout': 'false',
  'core.untrackedCache': 'false',
  'gc.auto': '0',
};

/**
 * A project's checkpoints, in a repository of Reins's own. It has its own index and objects, reads
 * none of the project's git settings, and stores bytes as they are.
 */
export class Shadow {
  readonly git: Git;
  readonly root: string;
  readonly #own: Git;
  readonly #folder: string;
  readonly #reinsHome: string;
  #excludes: string[] | undefined;
  /** Of the index as it stands. */
  #tree: string | undefined;
  #last: Promise<unknown> = Promise.resolve();

  constructor(
    own: Git,
    { root, folder, reinsHome }: { root: string; folder: string; reinsHome: string },
  ) {
    this.git = own.with(SETTINGS, {
      GIT_DIR: folder,
      GIT_WORK_TREE: root,
      GIT_INDEX_FILE: join(folder, 'index'),
    });
    [this.#own, this.root, this.#folder, this.#reinsHome] = [own, root, folder, reinsHome];
  }

  /** The tree of the project's files as they are now. */
  snapshot(): Promise<string> {
    return this.#inTurn(async () => {
      const firstLook = this.#excludes ? [] : await this.#prepare();
      const [statuses, added] = await Promise.all([
        this.git.list(['diff-files', '-z', '--name-status', '--relative']),
        this.git.list([
          'ls-files',
          '-z',
          '--others',
          '--exclude-standard',
          ...(this.#excludes ?? []),
        ]),
      ]);
      const { gone = [], changed = [] } = Object.groupBy(
        statuses.filter((_, index) => index % 2 === 1),
        (_, index) => (statuses[2 * index] === 'D' ? 'gone' : 'changed'),
      );
      const paths = [...changed, ...[...firstLook, ...added].filter((path) => this.#isKept(path))];
      if (paths.length + gone.length === 0 && this.#tree) return this.#tree;
      this.#tree = undefined;
      const git =
        paths.length < PACK_FROM ? this.git : this.git.with({ 'core.bigFileThreshold': '0' });
      const update = (how: string, named: string[]) =>
        git.text(['update-index', '--add', how, '--replace', '-z', '--stdin'], nulEnded(named));
      // One pass is quicker, but fails on a file whose folder has become a link.
      await update('--remove', [...gone, ...paths]).catch(async () => {
        await update('--force-remove', gone);
        await update('--remove', paths);
      });
      return (this.#tree = await this.git.text(['write-tree', '--missing-ok']));
    });
  }

  /**
   * Changes the files from one snapshot, the latest, to another. It refuses if they are no longer
   * as in the first.
   */
  checkOut(from: string, to: string): Promise<void> {
    return this.#inTurn(async () => {
      this.#tree = undefined;
      const edited = await this.git.list([
        'diff-tree',
        '-r',
        '-z',
        '--name-only',
        '--diff-filter=M',
        from,
        to,
      ]);
      const files = edited.map((path) => join(this.root, path));
      const modes = files.map((file) => lstatSync(file, { throwIfNoEntry: false })?.mode);
      await this.git.text(['read-tree', '-m', '-u', from, to]);
      // Git writes a file anew and knows only whether it is executable, so a private one would be opened up.
      for (const [index, file] of files.entries()) {
        const [was, is] = [modes[index], lstatSync(file)];
        if (was && is.isFile() && (was & constants.S_IXUSR) === (is.mode & constants.S_IXUSR))
          chmodSync(file, was);
      }
    });
  }

  /** Whether the project is a folder that its repository ignores. */
  async isIgnored(): Promise<boolean> {
    return (
      this.git.cwd !== this.root && !!(await this.git.maybe(['check-ignore', '--no-index', '.']))
    );
  }

  /** Removes for good whatever only other trees held. */
  keepOnly(trees: string[]): Promise<void> {
    return this.#inTurn(async () => {
      if (trees.length === 0) {
        [this.#excludes, this.#tree] = [undefined, undefined];
        return rmSync(this.#folder, { recursive: true, force: true });
      }
      const all = await this.git.text(
        ['mktree'],
        trees.map((tree) => `040000 tree ${tree}\t${tree}\n`).join(''),
      );
      await this.git.text(['update-ref', 'refs/kept', all]);
      await this.git.text(['gc', '--quiet', '--prune=now']);
    });
  }

  /** Gives the files that the project tracks although its rules would ignore them. */
  async #prepare(): Promise<string[]> {
    if (!existsSync(join(this.#folder, 'info/attributes'))) {
      mkdirSync(join(this.#folder, 'info'), { recursive: true });
      await this.#own.text(['init', '--quiet', '--template=', '--bare', this.#folder]);
      writeFileSync(
        join(this.#folder, 'info/attributes'),
        '* -text -filter -ident -working-tree-encoding\n',
      );
    }
    // Only a daemon that was killed can have left it.
    rmSync(join(this.#folder, 'index.lock'), { force: true });
    const own = await inBackground(this.#own);
    const ownRules = resolve(own.cwd, await own.text(['rev-parse', '--git-path', 'info/exclude']));
    this.#excludes = [
      ...(existsSync(ownRules) ? [`--exclude-from=${ownRules}`] : []),
      ...(isInProject(this.root, this.#reinsHome)
        ? [`--exclude=/${relative(this.root, this.#reinsHome).replaceAll('\\', '/')}*/`]
        : []),
    ];
    return own.list(['ls-files', '-z', '--cached', '--ignored', '--exclude-standard']);
  }

  /** A folder here is a repository of its own. */
  #isKept(path: string): boolean {
    const file = join(this.git.cwd, path);
    try {
      const stats = lstatSync(file);
      if (stats.isFile()) accessSync(file, constants.R_OK);
      return !stats.isDirectory() && stats.size <= LARGEST_FILE_BYTES;
    } catch {
      // One file that cannot be read, such as a container's, would fail every checkpoint.
      return false;
    }
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#last.then(work);
    this.#last = result.catch(() => undefined);
    return result;
  }
}
