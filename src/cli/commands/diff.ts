import { Option, type Command } from 'commander';
import { encodeLosslessly } from '../../platform/lossless-text.ts';
import type { ChangedFile, Scope } from '../../protocol/changes.ts';
import { ReinsError } from '../../protocol/errors.ts';
import { limits } from '../../protocol/limits.ts';
import type { Result } from '../../protocol/methods.ts';
import { daemon } from '../connect.ts';
import { summaryOf } from '../describe.ts';
import { sessionIdOf } from '../ids.ts';
import { output, plain } from '../output.ts';

const MOST_NAMED = 5;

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
  for (const note of notesOn(changes, staged)) output.note(plain(note));
  const isIncomplete = stat ? isUncounted : lacksHunks;
  const files = await completed(filesOf(changes), isIncomplete, async (paths) =>
    filesOf(await daemon().call('changes.get', { ...request, paths })),
  );
  if (stat || files.length === 0) {
    const nothing = staged ? 'Nothing is staged.' : 'Nothing has changed.';
    return output.table(files, (file) => [summaryOf(file), stateOf(file, staged)], nothing);
  }

  for (const file of files) printPatch(file);
  const lacking = files.filter(lacksHunks).map(({ path }) => path);
  if (lacking.length === 0) return;
  const named = lacking.slice(0, MOST_NAMED).join(', ');
  throw new ReinsError(
    'too-large',
    `The patch is incomplete: it lacks ${named}${lacking.length > MOST_NAMED ? ' and more' : ''}. Use \`git diff\` for a change of that size.`,
  );
}

const isUncounted = ({ unread }: ChangedFile): boolean => unread === true;
const lacksHunks = ({ hunks, binary }: ChangedFile): boolean => hunks === undefined && !binary;

/** Asks for what the first answer left out. A file that is no longer changed is dropped. */
async function completed(
  listed: ChangedFile[],
  isIncomplete: (file: ChangedFile) => boolean,
  ask: (paths: string[]) => Promise<ChangedFile[]>,
): Promise<ChangedFile[]> {
  const files = new Map(listed.map((file) => [file.path, file]));
  const waiting = listed.filter(isIncomplete).map(({ path }) => path);
  while (waiting.length > 0) {
    const paths = waiting.splice(0, limits.diffsAtOnce);
    const answer = new Map((await ask(paths)).map((file) => [file.path, file]));
    const leftOver: string[] = [];
    for (const path of paths) {
      const file = answer.get(path);
      if (file) files.set(path, file);
      else files.delete(path);
      if (file && isIncomplete(file)) leftOver.push(path);
    }
    // One answer has room for only so much. Asking again helps as long as each brings something.
    if (leftOver.length < paths.length) waiting.push(...leftOver);
  }
  return [...files.values()];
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
