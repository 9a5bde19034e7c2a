import { decodeLosslessly } from '../../platform/lossless-text.ts';
import type { ChangedFile } from '../../protocol/changes.ts';
import { MOST_OUTPUT_BYTES, type Git } from './git.ts';

/** How much comes unasked. */
const UNASKED = { files: 200, lines: 30_000, linesInFile: 15_000, charactersInFile: 2_000_000 };
/** Naming up to this many files is quicker than having git look at all the others again. */
const FEW_FILES = 50;
/** The error codes for too much output, and for too many arguments on Unix and on Windows. */
const TOO_MUCH_AT_ONCE = new Set(['too-large', 'E2BIG', 'ENAMETOOLONG']);
const DIFF = [
  'diff',
  '--relative',
  '--find-renames',
  '--no-ext-diff',
  '--no-textconv',
  '--no-color',
  '--ignore-submodules=dirty',
  '--submodule=short',
];

export interface Selection {
  keep?: (file: ChangedFile) => boolean;
  /** These get their hunks, as far as one answer has room for them. */
  paths?: string[];
}

export const pathsOf = ({ path, movedTo }: ChangedFile): string[] =>
  movedTo ? [path, movedTo] : [path];

/** What differs between two trees, or between one and the working tree. */
export async function compare(
  git: Git,
  sides: string[],
  { keep = () => true, paths = [] }: Selection = {},
): Promise<ChangedFile[]> {
  const all = parseSummary(
    await git.list([...DIFF, '--raw', '--numstat', '--no-abbrev', '-z', ...sides, '--']),
  );
  const files = all.filter(keep);
  const texts = files.filter(({ binary }) => !binary);
  const named = new Set(paths);
  const asked = texts.filter(({ path }) => named.has(path));
  const unasked = withinBudget(texts).filter(({ path }) => !named.has(path));
  const wanted = [...asked, ...unasked];
  if (wanted.length === 0) return files;

  const isEveryFile = wanted.length === all.length && wanted.length > FEW_FILES;
  let room = MOST_OUTPUT_BYTES;
  for await (const [file, hunks] of withHunks(git, sides, wanted, isEveryFile)) {
    const most = named.has(file.path) ? room : Math.min(room, UNASKED.charactersInFile);
    if (hunks === undefined || hunks.length > most) continue;
    file.hunks = hunks;
    room -= hunks.length;
  }
  return files;
}

/** If the files are too much for one call it takes each half, so that a huge one hides no other. */
async function* withHunks(
  git: Git,
  sides: string[],
  files: ChangedFile[],
  isEveryFile = false,
): AsyncGenerator<[ChangedFile, string | undefined]> {
  try {
    const hunks = await hunksOf(git, sides, isEveryFile ? [] : files.flatMap(pathsOf));
    for (const file of files) yield [file, hunks.get(file.path)];
  } catch (error) {
    // The list of files is worth having without their hunks.
    if (files.length === 1 || !TOO_MUCH_AT_ONCE.has((error as { code: string }).code)) return;
    const half = Math.ceil(files.length / 2);
    yield* withHunks(git, sides, files.slice(0, half));
    yield* withHunks(git, sides, files.slice(half));
  }
}

/**
 * By path. A name also matches a folder that took its place, so the patch brings its own list of
 * files.
 */
async function hunksOf(git: Git, sides: string[], only: string[]): Promise<Map<string, string>> {
  const patch = [...DIFF, '--raw', '-z', '--patch', '--unified=3', ...sides];
  const output = decodeLosslessly(
    await git
      .with({ 'diff.suppressBlankEmpty': 'false' })
      .bytes([...patch, '--', ...only.map(pathspecOf)]),
  );
  const end = output.indexOf('\0\0');
  const files = parseSummary(output.slice(0, end).split('\0'));
  // A file that became a link has two sections with one heading.
  const sections = Map.groupBy(output.slice(end + 2).split(/(?<=\n)(?=diff --git )/), (section) =>
    section.slice(0, section.indexOf('\n')),
  );
  if (sections.size !== files.length) return new Map();
  return new Map(
    sections
      .values()
      .map((parts, index) => [
        files[index]?.path ?? '',
        parts.map((part) => /\n(@@ .*)/s.exec(part)?.[1] ?? '').join(''),
      ]),
  );
}

/** An argument cannot hold a byte that is not UTF-8, so a wildcard stands in for each. */
function pathspecOf(path: string): string {
  if (path.isWellFormed()) return `:(literal)${path}`;
  return `:(glob)${path.replaceAll(/[*?[\\]|\p{Surrogate}/gu, '?')}`;
}

function withinBudget(files: ChangedFile[]): ChangedFile[] {
  let left = UNASKED.lines;
  return files
    .filter(
      ({ added, removed }) =>
        added + removed <= UNASKED.linesInFile && (left -= added + removed) >= 0,
    )
    .slice(0, UNASKED.files);
}

/** All the `--raw` records come first, and then those of `--numstat` in the same order. */
function parseSummary(fields: string[]): ChangedFile[] {
  const files: ChangedFile[] = [];
  const known = (id = ''): string | undefined => (/^0+$/.test(id) ? undefined : id);
  let at = 0;
  while (fields[at]?.startsWith(':')) {
    const [oldMode, newMode, before, after, status = ''] = fields[at++]?.split(' ') ?? [];
    const path = fields[at++] ?? '';
    const movedTo = status.startsWith('R') ? fields[at++] : undefined;
    const change = status === 'A' ? 'add' : status === 'D' ? 'delete' : 'update';
    files.push({
      path,
      movedTo,
      change,
      added: 0,
      removed: 0,
      binary: false,
      blobs: { before: known(before), after: known(after) },
      modes: { before: known(oldMode?.slice(1)), after: known(newMode) },
    });
  }
  for (const file of files) {
    const [added, removed] = fields[at]?.split('\t') ?? [];
    Object.assign(file, {
      added: Number(added) || 0,
      removed: Number(removed) || 0,
      binary: added === '-',
    });
    at += file.movedTo ? 3 : 1;
  }
  return files;
}
