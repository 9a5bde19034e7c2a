import { Command, CommanderError } from 'commander';
import { version } from '../../package.json' with { type: 'json' };
import { ReinsError } from '../protocol/errors.ts';
import { addApprovalCommands } from './commands/approvals.ts';
import { addDaemonCommands } from './commands/daemon.ts';
import { addMessageCommands } from './commands/messages.ts';
import { addQueueCommands } from './commands/queue.ts';
import { addSessionCommands } from './commands/sessions.ts';
import { disconnect } from './connect.ts';
import { output } from './output.ts';

const program = new Command('reins')
  .description('Run Codex and Claude Code sessions in your projects.')
  .version(version)
  .option('--json', 'print one JSON value per line')
  .configureHelp({ showGlobalOptions: true })
  .configureOutput({ outputError: () => undefined })
  .exitOverride()
  .addHelpText(
    'after',
    `
A command starts the daemon if none is running. The start of an id will do for the whole.

Example:
  id=$(reins new --engine codex --cwd .)
  reins send $id "Fix the failing test" --wait
  reins rows $id`,
  );

addSessionCommands(program);
addMessageCommands(program);
addQueueCommands(program);
addApprovalCommands(program);
addDaemonCommands(program);

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) output.fail(error);
  else if (error.exitCode !== 0) {
    const message = error.code === 'commander.help' ? 'Name a command.' : error.message;
    output.fail(
      new ReinsError('invalid-params', `${message.replace(/^error: /, '')} (see --help)`),
    );
  }
} finally {
  disconnect();
}
