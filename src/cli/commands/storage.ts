import type { Command } from 'commander';
import { daemon } from '../connect.ts';
import { output } from '../output.ts';

export function addStorageCommands(program: Command): void {
  program
    .command('backup')
    .description("copy both databases into the backups folder of Reins's home")
    .action(async () => {
      const { paths } = await daemon().call('daemon.backUp', {});
      output.print({ paths }, ['Backed up to:', ...paths].join('\n  '));
    });
}
