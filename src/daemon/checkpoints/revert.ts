/** Works out the files as they would be without some changes, and with all others. It writes none. */
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join, relative, sep } from 'node:path';
import { nulEnded, type Git } from '../git/git.ts';
import { inScratch } from '../git/scratch.ts';
import { isTaken } from '../git/taken.ts';
import type { Shadow } from './shadow.ts';

export interface Span {
  before: string;
  after: string;
}

/** A file's mode and blob, as in `100644 1a2b…`. */
type Version = string | undefined;

interface Edit {
  /** From the top of the repository. */
  path: string;
  before: Version;
  after: Version;
}

const blobOf = (version: string): string => version.slice(7);
const isPlain = (version: Version): version is string => version?.startsWith('100') === true;

/** `spans` are oldest first, and `now` is the latest snapshot. `spared` files count as conflicts. */
export async function without(
  shadow: Shadow,
  spans: Span[],
  now: string,
  spared: string[] = [],
): Promise<{ tree: string; conflicts: string[] }> {
  const { git, root } = shadow;
  const present = await versionsIn(git, now);
  const files = new Map<string, Version>();
  const conflicts = new Set(
    spared.map((path) => relative(root, join(git.cwd, path)).replaceAll(sep, '/')),
  );

  for (const span of spans.toReversed()) {
    for (const { path, before, after } of await editsIn(shadow, span)) {
      const held = files.has(path) ? files.get(path) : present.get(path);
      if (held === before || conflicts.has(path)) continue;
      const merged =
        held === after ? { version: before } : await merge(git, { held, after, before });
      if (merged) files.set(path, merged.version);
      else conflicts.add(path);
    }
  }
  for (const [path, version] of files) {
    if (
      version &&
      !present.has(path) &&
      isTaken(root, path, (other) => files.has(other) && !files.get(other))
    )
      conflicts.add(path);
  }

  const changes = [...files]
    .filter(([path]) => !conflicts.has(path))
    .map(([path, version]) => `${version ?? `0 ${'0'.repeat(now.length)}`}\t${path}`);
  const tree = await inScratch(async (folder) => {
    const draft = git.with({}, { GIT_INDEX_FILE: join(folder, 'index') });
    await draft.text(['read-tree', now]);
    await draft.text(['update-index', '-z', '--index-info'], nulEnded(changes));
    return draft.text(['write-tree', '--missing-ok']);
  });
  return { tree, conflicts: [...conflicts].map((path) => relative(git.cwd, join(root, path))) };
}

async function versionsIn(git: Git, tree: string): Promise<Map<string, string>> {
  const entries = await git.list(['ls-tree', '-r', '-z', '--full-tree', tree]);
  return new Map(
    entries.map((entry) => [
      entry.slice(entry.indexOf('\t') + 1),
      entry.slice(0, entry.indexOf('\t')).replace(' blob', ''),
    ]),
  );
}

async function editsIn(shadow: Shadow, { before, after }: Span): Promise<Edit[]> {
  const fields =
    before === after
      ? []
      : await shadow.git.list(['diff-tree', '-r', '-z', '--no-renames', before, after]);
  const version = (mode = '', blob = ''): Version =>
    Number(mode) === 0 ? undefined : `${mode} ${blob}`;
  const edits = Array.from({ length: fields.length / 2 }, (_, index) => {
    const [oldMode, newMode, oldBlob, newBlob] = fields[2 * index]?.slice(1).split(' ') ?? [];
    return {
      path: fields[2 * index + 1] ?? '',
      before: version(oldMode, oldBlob),
      after: version(newMode, newBlob),
    };
  });
  if (!edits.some(({ path }) => isIgnoreFile(path))) return edits;
  // A file that was only un-ignored, such as `.env`, looks new, and must not be deleted for that.
  const hidden = await ignoredIn(
    shadow.git,
    before,
    edits.flatMap((edit) => (edit.before ? [] : edit.path)),
  );
  return edits.filter(({ path }) => !hidden.includes(path));
}

const isIgnoreFile = (path: string): boolean => /(^|\/)\.gitignore$/.test(path);

function ignoredIn(git: Git, tree: string, paths: string[]): Promise<string[]> {
  return inScratch(async (folder) => {
    for (const [path, version] of await versionsIn(git, tree)) {
      if (!isIgnoreFile(path)) continue;
      await mkdir(dirname(join(folder, path)), { recursive: true });
      await writeFile(join(folder, path), await git.bytes(['cat-file', 'blob', blobOf(version)]));
    }
    // It fails if none is ignored.
    return git
      .with({}, { GIT_WORK_TREE: folder })
      .list(['-C', folder, 'check-ignore', '--no-index', '-z', '--stdin'], nulEnded(paths))
      .catch(() => []);
  });
}

/** Takes the step from `before` to `after` out of `held`. Nothing if they changed the same lines. */
async function merge(
  git: Git,
  { held, after, before }: Record<'held' | 'after' | 'before', Version>,
): Promise<{ version: Version } | undefined> {
  if (!isPlain(held) || !isPlain(after) || !isPlain(before)) return undefined;
  return inScratch(async (folder) => {
    const paths = await Array.fromAsync([held, after, before], async (version, index) => {
      await writeFile(
        join(folder, String(index)),
        await git.bytes(['cat-file', 'blob', blobOf(version)]),
      );
      return join(folder, String(index));
    });
    if ((await git.maybe(['merge-file', '--quiet', ...paths])) === undefined) return undefined;
    const mode = (held.slice(0, 6) === after.slice(0, 6) ? before : held).slice(0, 6);
    return {
      version: `${mode} ${await git.text(['hash-object', '-w', '--no-filters', ...paths.slice(0, 1)])}`,
    };
  });
}
