import type { ChangedFile } from '../../protocol/changes.ts';
import type { Git } from './git.ts';

/** How much comes unasked. */
const UNASKED = { files: 200, lines: 30_000, linesInFile: 15_000 };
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
  /** These get their hunks, however large. */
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
  const unasked = new Set(withinBudget(texts));
  const wanted = texts.filter((file) => unasked.has(file) || paths.includes(file.path));
  if (wanted.length === 0) return files;

  const only =
    wanted.length < all.length ? wanted.flatMap(pathsOf).map((path) => `:(literal)${path}`) : [];
  // Past the limit on output, as with a minified bundle, the list is still worth having.
  const patch = await git
    .with({ 'diff.suppressBlankEmpty': 'false' })
    .maybe([...DIFF, '--unified=3', ...sides, '--', ...only]);
  // A file that became a link has two sections with one heading.
  const sections = Map.groupBy(patch?.split(/(?<=\n)(?=diff --git )/) ?? [], (section) =>
    section.slice(0, section.indexOf('\n')),
  );
  if (sections.size !== wanted.length) return files;
  for (const [index, parts] of [...sections.values()].entries()) {
    const hunks = parts.map((part) => /\n(@@ .*)/s.exec(part)?.[1] ?? '').join('');
    Object.assign(wanted[index] ?? {}, {
      hunks: hunks && !hunks.endsWith('\n') ? `${hunks}\n` : hunks,
    });
  }
  return files;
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
  const blob = (id = ''): string | undefined => (/^0+$/.test(id) ? undefined : id);
  let at = 0;
  while (fields[at]?.startsWith(':')) {
    const [, , before, after, status = ''] = fields[at++]?.split(' ') ?? [];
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
      blobs: { before: blob(before), after: blob(after) },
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
