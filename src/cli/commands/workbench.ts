import { randomUUID } from 'node:crypto';
import type { Command } from 'commander';
import { daemon } from '../connect.ts';
import { messageIdOf, parseOperationId, sessionIdOf } from '../ids.ts';
import { output } from '../output.ts';
import { addDiffCommand } from './diff.ts';
import { addRewindCommand } from './rewind.ts';

export function addWorkbenchCommands(program: Command): void {
  program.commandsGroup('Changes:');
  addDiffCommand(program);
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
