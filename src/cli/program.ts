import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { addAccountCommands } from './commands/accounts.ts';
import { addApprovalCommands } from './commands/approvals.ts';
import { addBrowserCommands } from './commands/browser.ts';
import { addDaemonCommands } from './commands/daemon.ts';
import { addHistoryCommands } from './commands/history.ts';
import { addMessageCommands } from './commands/messages.ts';
import { addQueueCommands } from './commands/queue.ts';
import { addRelayCommands } from './commands/relay.ts';
import { addRemoteCommands } from './commands/remote.ts';
import { addSessionCommands } from './commands/sessions.ts';
import { addStorageCommands } from './commands/storage.ts';
import { addWorkbenchCommands } from './commands/workbench.ts';
import { addWorktreeCommands } from './commands/worktrees.ts';
import { target } from './connect.ts';
import { unguarded } from './text.ts';

export const program = new Command('reins')
  .description('Run Codex and Claude Code sessions in your projects.')
  .usage('[folder]\n       reins <command> [options]')
  // With a `-V`, the message "-Verbose" would print the version and pass for sent.
  .version(manifest.version, '--version', 'print the version')
  .helpOption('-h, --help', 'print this help')
  .option('--json', 'print one JSON value per line')
  .option('--on <name>', 'run it on a computer that you have joined, through its relay')
  .on('option:on', (name: string) => (target.on = unguarded(name)))
  .configureHelp({ showGlobalOptions: true })
  // Mistakes are reported by `main.ts`, in the same form as every other failure.
  .configureOutput({ writeErr: () => undefined })
  .exitOverride()
  .addHelpText(
    'after',
    `
A command starts the daemon if none is running.
The start of an id will do for the whole.

Example:
  id=$(reins new --engine codex --cwd .)
  reins send $id "Fix the failing test" --wait
  reins rows $id`,
  );

addSessionCommands(program);
addMessageCommands(program);
addQueueCommands(program);
addApprovalCommands(program);
addWorkbenchCommands(program);
addWorktreeCommands(program);
addHistoryCommands(program);
addAccountCommands(program);
addRemoteCommands(program);
addRelayCommands(program);
addDaemonCommands(program);
addStorageCommands(program);
addBrowserCommands(program);
program.commandsGroup('Help:').helpCommand('help [command]', "print a command's options");
