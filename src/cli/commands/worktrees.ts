import type { Command } from 'commander';
import { consequencesOf } from '../../client/worktree-removal.ts';
import type { WorktreeRemoval } from '../../protocol/changes.ts';
import { ReinsError } from '../../protocol/errors.ts';
import { confirm } from '../confirm.ts';
import { daemon, folderOf } from '../connect.ts';
import { sessionIdOf } from '../ids.ts';
import { output, plain } from '../output.ts';

interface RemoveOptions {
  preview?: boolean;
  deleteIgnored?: boolean;
  yes?: boolean;
}

export function addWorktreeCommands(program: Command): void {
  const worktree = program
    .command('worktree')
    .description("prepare and remove sessions' worktrees");

  worktree
    .command('setup')
    .description("print or set the command that prepares a project's new worktrees")
    .argument('[command]', 'a shell command, or "" for none')
    .option('--cwd <folder>', "the project's folder", '.')
    .action(async (command: string | undefined, options: { cwd: string }) => {
      const cwd = folderOf(options.cwd);
      const project = await (command === undefined
        ? daemon().call('project.inspect', { cwd })
        : daemon().call('project.setUp', { cwd, command }));
      output.print(project, plain(project.setUp) || 'This project has no set-up command.');
    });

  worktree
    .command('remove')
    .description("remove a session's worktree, and end the programs in it; its branch stays")
    .argument('<session>')
    .option('--preview', 'only say which sessions, programs and files it would affect')
    .option('--delete-ignored', 'also delete the files in it that git ignores')
    .option('--yes', 'do not ask first')
    .action(remove);
}

async function remove(
  typed: string,
  { preview, deleteIgnored, yes }: RemoveOptions,
): Promise<void> {
  const sessionId = await sessionIdOf(typed);
  const shown = await daemon().call('worktree.preview', { sessionId });
  const text = describe(shown);
  if (preview) return output.print(shown, text || 'Nothing else goes with this worktree.');

  const asks = !yes && process.stdin.isTTY;
  if (asks && !(await confirm(`${text}\nRemove this worktree?`.trimStart())))
    throw new ReinsError('conflict', 'Nothing was removed.');
  const digest = asks ? shown.digest : undefined;
  const removed = await daemon().call('worktree.remove', { sessionId, deleteIgnored, digest });
  output.print(removed, `${asks ? '' : describe(removed)}\nRemoved. Its branch stays.`.trimStart());
}

function describe(removal: WorktreeRemoval): string {
  return consequencesOf(removal)
    .flatMap(({ heading, items }) => [heading, ...items.map((item) => `  ${plain(item)}`)])
    .join('\n');
}
