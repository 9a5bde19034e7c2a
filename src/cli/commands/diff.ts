import { Option, type Command } from 'commander';
import { encodeLosslessly } from '../../platform/lossless-text.ts';
import type { ChangedFile, Scope } from '../../protocol/changes.ts';
import type { Result } from '../../protocol/methods.ts';
import { daemon } from '../connect.ts';
import { summaryOf } from '../describe.ts';
import { sessionIdOf } from '../ids.ts';
import { output, plain } from '../output.ts';

const PATHS_AT_ONCE = 100;

interface Options {
  scope: Scope;
  stat?: boolean;
  staged?: boolean;
}

export function addDiffCommand(program: Command): void {
  program
    .command('diff')
    .description('print what a session changed, whatever made the change')
    .argument('<session>')
    .addOption(
      new Option('--scope <scope>', 'the last turn, all turns, or all that is uncommitted')
        .choices(['turn', 'session', 'tree'])
        .default('session'),
    )
    .addOption(
      new Option('--staged', 'only what is staged, as a commit would hold it').conflicts('scope'),
    )
    .option('--stat', 'only list the files')
    .action(diff);
}

async function diff(typed: string, { scope, stat, staged }: Options): Promise<void> {
  const request = { sessionId: await sessionIdOf(typed), scope: staged ? 'tree' : scope } as const;
  const filesOf = (changes: Result<'changes.get'>): ChangedFile[] =>
    staged ? (changes.parts?.staged ?? []) : changes.files;
  const changes = await daemon().call('changes.get', request);
  const files = filesOf(changes);
  for (const note of notesOn(changes, staged)) output.note(plain(note));
  if (stat || files.length === 0) {
    const nothing = staged ? 'Nothing is staged.' : 'Nothing has changed.';
    return output.table(files, (file) => [summaryOf(file), stateOf(file, staged)], nothing);
  }

  const missing = files.filter(({ hunks, binary }) => hunks === undefined && !binary);
  const fuller = new Map<string, ChangedFile>();
  while (missing.length > 0) {
    const paths = missing.splice(0, PATHS_AT_ONCE).map(({ path }) => path);
    for (const file of filesOf(await daemon().call('changes.get', { ...request, paths })))
      if (paths.includes(file.path)) fuller.set(file.path, file);
  }
  for (const file of files) printPatch(fuller.get(file.path) ?? file);
}

function notesOn(changes: Result<'changes.get'>, onlyStaged = false): string[] {
  const { operation, repositories = [], skipsFilters, files } = changes;
  const isPartlyStaged = !onlyStaged && files.some(({ staged }) => staged === 'some');
  return [
    operation && `git ${operation.kind} is in progress.`,
    isPartlyStaged &&
      'Some files differ from what is staged for them. --staged shows that instead.',
    skipsFilters &&
      "This folder is not trusted, so the repository's own filters did not run. Unchanged files may be listed.",
    ...repositories.map(({ path, kind }) =>
      kind === 'nested'
        ? `${path} is a repository of its own, and is left out.`
        : `${path} is a submodule, and the uncommitted work inside it is left out.`,
    ),
  ].filter((note) => typeof note === 'string');
}

function stateOf({ conflicted, staged }: ChangedFile, onlyStaged = false): string {
  if (conflicted) return 'conflict';
  if (onlyStaged || !staged) return '';
  return staged === 'all' ? 'staged' : 'partly staged';
}

function printPatch(file: ChangedFile): void {
  const patch = patchOf(file);
  if (output.json || process.stdout.isTTY) output.print(file, plain(patch));
  else if (patch) process.stdout.write(encodeLosslessly(`${patch}\n`));
}

/** In git's own form, so that `git apply` takes it. */
function patchOf({ path, movedTo, hunks, binary, modes: { before, after } }: ChangedFile): string {
  const [a, b] = [quoted(`a/${path}`), quoted(`b/${movedTo ?? path}`)];
  const [from, to] = [before ? a : '/dev/null', after ? b : '/dev/null'];
  const lines = [
    !before && after && `new file mode ${after}`,
    !after && before && `deleted file mode ${before}`,
    before && after && before !== after && `old mode ${before}\nnew mode ${after}`,
    movedTo && `rename from ${quoted(path)}\nrename to ${quoted(movedTo)}`,
    hunks === undefined && `${binary ? 'Binary' : 'Very large'} files ${from} and ${to} differ`,
    hunks && `--- ${from}\n+++ ${to}\n${hunks.slice(0, -1)}`,
  ].filter(Boolean);
  return lines.length > 0 ? [`diff --git ${a} ${b}`, ...lines].join('\n') : '';
}

/** Git writes each awkward byte of a name as an octal escape. */
function quoted(name: string): string {
  const escaped = name.replaceAll(/["\\\p{Cc}\p{Surrogate}]/gu, (character) =>
    Array.from(
      encodeLosslessly(character),
      (byte) => `\\${byte.toString(8).padStart(3, '0')}`,
    ).join(''),
  );
  return escaped === name ? name : `"${escaped}"`;
}
