import { mkdirSync } from 'node:fs';
import { join, posix } from 'node:path';
import { nulEnded, type Git } from '../git/git.ts';
import { inScratch } from '../git/scratch.ts';
import { blobOf, parseEdits, type Edit, type Version } from './change.ts';

const TEXT_BYTES = { each: 1_000_000, all: 30_000_000 };
const DIFF = ['diff-tree', '-r', '-z', '--relative'];

/** The blobs and trees of a store of checkpoints. Nothing here touches its index or the project. */
export class Objects {
  readonly git: Git;
  /** The way from the top of the repository, where trees start, to the project. */
  readonly #prefix: string;

  constructor(git: Git, prefix: string) {
    this.git = git;
    this.#prefix = prefix;
  }

  read(version: string): Promise<Buffer> {
    return this.git.bytes(['cat-file', 'blob', blobOf(version)]);
  }

  /** The contents of those blobs that are small and not binary, up to a limit for all together. */
  async smallTexts(ids: string[]): Promise<Map<string, string>> {
    let bytesLeft = TEXT_BYTES.all;
    const small = [...(await this.#describe(ids, 'objectsize'))].filter(
      ([, size]) => size <= TEXT_BYTES.each && (bytesLeft -= size) >= 0,
    );
    // With an empty format, each blob comes between two line breaks.
    const output = await this.git.bytes(
      ['cat-file', '--batch='],
      small.map(([id]) => `${id}\n`).join(''),
    );
    const texts = new Map<string, string>();
    let offset = 1;
    for (const [id, size] of small) {
      const text = output.toString('latin1', offset, offset + size);
      if (!text.includes('\0')) texts.set(id, text);
      offset += size + 2;
    }
    return texts;
  }

  /** Gives the new blob's id. */
  async write(bytes: Buffer): Promise<string> {
    const id = await this.git.bytes(['hash-object', '-w', '--no-filters', '--stdin'], bytes);
    return String(id).trim();
  }

  /** The bytes that each object takes on disk. An object that is missing is left out. */
  sizesOf(ids: string[]): Promise<Map<string, number>> {
    return this.#describe(ids, 'objectsize:disk');
  }

  async editsBetween(from: string, to: string): Promise<Edit[]> {
    if (from === to) return [];
    return parseEdits(await this.git.list([...DIFF, '--no-renames', from, to]));
  }

  /** The new paths of the files that moved between two trees. */
  async movedBetween(from: string, to: string): Promise<Set<string>> {
    const onlyMoves = ['--find-renames', '--diff-filter=R', '--name-only'];
    return new Set(await this.git.list([...DIFF, ...onlyMoves, from, to]));
  }

  async versionsIn(tree: string): Promise<Map<string, string>> {
    const entries = await this.git.list(['ls-tree', '-r', '-z', tree]);
    return new Map(
      entries.map((entry) => {
        const tab = entry.indexOf('\t');
        return [entry.slice(tab + 1), entry.slice(0, tab).replace(' blob', '')];
      }),
    );
  }

  /** The project's folders that hold a file of this tree. */
  async foldersIn(tree: string): Promise<string[]> {
    const folders = await this.git.list(['ls-tree', '-r', '-d', '-z', '--name-only', tree]);
    // In a subfolder, git also lists the way down to it, as `../` and `./`.
    return folders.filter((folder) => !folder.endsWith('/'));
  }

  /** A tree of these files alone, or of `base` with these files put in or taken out. */
  treeOf(files: Map<string, Version>, base?: string): Promise<string> {
    return inScratch(async (scratch) => {
      const draft = this.git.with({}, { GIT_INDEX_FILE: join(scratch, 'index') });
      if (base) await draft.text(['read-tree', base]);
      const noFile = base && `0 ${'0'.repeat(base.length)}`;
      const entries = [...files]
        .filter(([, version]) => version ?? noFile)
        .map(([path, version]) => `${version ?? noFile}\t${posix.join(this.#prefix, path)}`);
      await draft.text(['update-index', '-z', '--index-info'], nulEnded(entries));
      return draft.text(['write-tree', '--missing-ok']);
    });
  }

  /** A tree of the files before these edits, and one of the files after them. */
  sidesOf(edits: Edit[]): Promise<[string, string]> {
    return Promise.all([
      this.treeOf(new Map(edits.map(({ path, before }) => [path, before]))),
      this.treeOf(new Map(edits.map(({ path, after }) => [path, after]))),
    ]);
  }

  /** Writes these versions as ordinary files into a new folder. */
  async copyOut(files: Map<string, Version>, folder: string): Promise<void> {
    const tree = await this.treeOf(files);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    await inScratch((scratch) =>
      this.git
        .with({}, { GIT_INDEX_FILE: join(scratch, 'index'), GIT_WORK_TREE: folder })
        .text(['-C', folder, 'read-tree', '--reset', '-u', `${tree}:${this.#prefix}`]),
    );
  }

  async #describe(ids: string[], size: string): Promise<Map<string, number>> {
    if (ids.length === 0) return new Map();
    const listing = await this.git.text(
      ['cat-file', '--buffer', `--batch-check=%(objectname) %(${size})`],
      `${[...new Set(ids)].join('\n')}\n`,
    );
    return new Map(
      listing.matchAll(/^(\w+) (\d+)$/gm).map(([, id = '', bytes]) => [id, Number(bytes)]),
    );
  }
}
