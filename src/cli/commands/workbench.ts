import { randomUUID } from 'node:crypto';
import { Option, type Command } from 'commander';
import type { ChangedFile, Scope } from '../../protocol/changes.ts';
import { daemon } from '../connect.ts';
import { summaryOf } from '../describe.ts';
import { messageIdOf, parseOperationId, sessionIdOf } from '../ids.ts';
import { output, plain } from '../output.ts';
import { addRewindCommand } from './rewind.ts';

const PATHS_AT_ONCE = 100;

export function addWorkbenchCommands(program: Command): void {
  program.commandsGroup('Changes:');
  program
    .command('diff')
    .description('print what a session changed, whatever made the change')
    .argument('<session>')
    .addOption(
      new Option('--scope <scope>', 'the last turn, all turns, or all that is uncommitted')
        .choices(['turn', 'session', 'tree'])
        .default('session'),
    )
    .option('--stat', 'only list the files')
    .action(diff);
  addRewindCommand(program);
  program
    .command('fork')
    .description('start a session with a copy of the conversation, and print its id')
    .argument('<session>')
    .argument('[row]', 'copy only what comes before this message')
    .option('--op <uuid>', 'the same id gives the same session', parseOperationId)
    .action(
      async (typed: string, row: string | undefined, { op = randomUUID() }: { op?: string }) => {
        const sessionId = await sessionIdOf(typed);
        const fork = await daemon().call('session.fork', {
          sessionId,
          rowId: row && (await messageIdOf(sessionId, row)),
          operationId: op,
        });
        output.print(fork, fork.sessionId);
      },
    );
}

async function diff(
  typed: string,
  { scope, stat }: { scope: Scope; stat?: boolean },
): Promise<void> {
  const sessionId = await sessionIdOf(typed);
  const { files } = await daemon().call('changes.get', { sessionId, scope });
  if (stat || files.length === 0)
    return output.table(files, (file) => [summaryOf(file)], 'Nothing has changed.');
  for (
    const missing = files.filter(({ hunks, binary }) => hunks === undefined && !binary);
    missing.length > 0;
  ) {
    const batch = missing.splice(0, PATHS_AT_ONCE);
    const fuller = await daemon().call('changes.get', {
      sessionId,
      scope,
      paths: batch.map(({ path }) => path),
    });
    for (const file of batch)
      file.hunks = fuller.files.find(({ path }) => path === file.path)?.hunks;
  }
  for (const file of files)
    output.print(file, process.stdout.isTTY ? plain(patchOf(file)) : patchOf(file));
}

/** In git's own form, so that `git apply` takes it. */
function patchOf({ path, movedTo, hunks, binary, modes: { before, after } }: ChangedFile): string {
  const quoted = (name: string): string => (/["\\\t\n\r]/.test(name) ? JSON.stringify(name) : name);
  const [a, b] = [quoted(`a/${path}`), quoted(`b/${movedTo ?? path}`)];
  const [from, to] = [before ? a : '/dev/null', after ? b : '/dev/null'];
  return [
    `diff --git ${a} ${b}`,
    !before && `new file mode ${after}`,
    !after && `deleted file mode ${before}`,
    before && after && before !== after && `old mode ${before}\nnew mode ${after}`,
    movedTo && `rename from ${quoted(path)}\nrename to ${quoted(movedTo)}`,
    hunks === undefined && `${binary ? 'Binary' : 'Very large'} files ${from} and ${to} differ`,
    hunks && `--- ${from}\n+++ ${to}\n${hunks.slice(0, -1)}`,
  ]
    .filter(Boolean)
    .join('\n');
}
