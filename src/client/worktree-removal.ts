import type { WorktreeRemoval } from '../protocol/changes.ts';

/** What goes with a worktree, as headed lists, for the app and the command line alike. */
export function consequencesOf(removal: WorktreeRemoval): { heading: string; items: string[] }[] {
  const { sessions, hasTerminal, programs, ignored, moreIgnored } = removal;
  const lists = [
    {
      heading: 'These sessions share it, and cannot go on either:',
      items: sessions.map(({ title }) => title),
    },
    {
      heading: 'These programs end with it:',
      items: hasTerminal ? ["Its terminal's shell", ...programs] : programs,
    },
    {
      heading: 'These files are ignored by git, so its branch does not keep them:',
      items: moreIgnored > 0 ? [...ignored, `and ${moreIgnored} more`] : ignored,
    },
  ];
  return lists.filter(({ items }) => items.length > 0);
}
