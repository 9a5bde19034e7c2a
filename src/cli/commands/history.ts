import { once } from 'node:events';
import type { Command } from 'commander';
import { exportMarkdown } from '../../client/markdown-export.ts';
import { ReinsError } from '../../protocol/errors.ts';
import type { Params } from '../../protocol/methods.ts';
import type { Hit, Search } from '../../protocol/search.ts';
import { confirm } from '../confirm.ts';
import { daemon, folderOf } from '../connect.ts';
import { sessionIdOf, wholeNumber } from '../ids.ts';
import { output, plain, shortId } from '../output.ts';

type SearchOptions = Pick<Search, 'cwd' | 'engine' | 'kind' | 'limit'> & {
  session?: string;
  wait: boolean;
};

export function addHistoryCommands(program: Command): void {
  program.commandsGroup('History:');
  program
    .command('search')
    .description('find messages, commands, output and diffs in all sessions')
    .argument('<text...>', 'a row must hold every word, in any case; nothing is syntax')
    .option('--session <session>', 'only this session')
    .option('--cwd <folder>', 'only this project')
    .option('--engine <engine>', 'only this engine')
    .option('--kind <kind>', 'only rows of this kind, such as user, assistant, command or edit')
    .option('--limit <n>', 'at most n rows', wholeNumber(1000), 50)
    .option('--no-wait', 'search what is indexed so far')
    .action(search);

  const onSession = (name: string, does: string): Command =>
    program.command(name).description(does).argument('<session>');
  onSession('rename', 'give a session another title')
    .argument('<title>')
    .action((typed: string, title: string) => organize(typed, { title }));
  onSession('pin', 'keep a session at the top of the list')
    .option('--undo', 'unpin it')
    .action((typed: string, { undo }: { undo?: boolean }) => organize(typed, { pinned: !undo }));
  onSession('archive', "move a session to the end of the app's list")
    .option('--undo', 'bring it back')
    .action((typed: string, { undo }: { undo?: boolean }) => organize(typed, { archived: !undo }));
  onSession('delete', "remove Reins's copy of a session for good")
    .option('--transcript', "also delete the engine's own transcript")
    .option('--yes', 'do not ask first')
    .action(remove);
  onSession('export', 'print a whole session as Markdown').action(async (typed: string) => {
    for await (const piece of exportMarkdown(daemon(), await sessionIdOf(typed))) {
      if (output.json) output.print({ markdown: piece });
      else if (!process.stdout.write(process.stdout.isTTY ? plain(piece) : piece))
        await once(process.stdout, 'drain');
    }
  });
  onSession('resume', 'print the command that continues a session in a terminal').action(
    async (typed: string) => {
      const { resumeCommand } = await daemon().call('session.handBack', {
        sessionId: await sessionIdOf(typed),
      });

      output.print({ resumeCommand }, resumeCommand);
    },
  );
}

async function search(
  words: string[],
  { session, wait, cwd, ...filters }: SearchOptions,
): Promise<void> {
  const sessionId = session === undefined ? undefined : await sessionIdOf(session);
  const wanted = { ...filters, text: words.join(' '), sessionId, cwd: cwd && folderOf(cwd) };
  let found = await daemon().call('history.search', wanted);
  if (wait && found.indexing.sessionsLeft > 0) {
    output.note('Waiting until all sessions are indexed. To search at once, add --no-wait.');
    while ((await daemon().call('history.indexing', {})).sessionsLeft > 0);
    found = await daemon().call('history.search', wanted);
  }
  const cells = (hit: Hit): string[] => [shortId(hit.sessionId), hit.kind, hit.snippet];
  output.table(found.hits, cells, 'Nothing was found.');
  if (found.more) output.note('There is more: add words or a filter, or raise --limit.');
}

async function organize(
  typed: string,
  changes: Omit<Params<'session.organize'>, 'sessionId'>,
): Promise<void> {
  output.print(
    await daemon().call('session.organize', { sessionId: await sessionIdOf(typed), ...changes }),
  );
}

async function remove(
  typed: string,
  { transcript, yes }: { transcript?: boolean; yes?: boolean },
): Promise<void> {
  const sessionId = await sessionIdOf(typed);
  const { session } = await daemon().call('session.detail', { sessionId });
  // A script says what it means with its options. A person may have mistyped an id.
  if (!yes && process.stdin.isTTY) {
    const what = transcript ? " and the engine's transcript" : '';
    if (!(await confirm(`Delete "${plain(session.title)}"${what} for good?`)))
      throw new ReinsError('conflict', 'Nothing was deleted.');
  }
  await daemon().call('session.delete', { sessionId, transcript });
  output.print({ sessionId }, 'Deleted.');
}
