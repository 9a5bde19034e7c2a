import { formatHunks, type FileEdit } from '../edits.ts';

const CHANGES: Record<string, FileEdit['change']> = {
  Add: 'add',
  Update: 'update',
  Delete: 'delete',
};

/** Reads a patch as the model writes it. It has no line numbers, so each hunk counts from 1. */
export function editsOfPatch(patch: string): FileEdit[] {
  const files = patch.matchAll(
    /^\*\*\* (Add|Update|Delete) File: (.*)\n(?:\*\*\* Move to: (.*)\n)?((?:(?!\*\*\* ).*\n)*)/gm,
  );
  return [...files].map(([, verb = '', path = '', movedTo, body = '']) => {
    const hunks = body
      .split(/^@@.*\n/m)
      .filter(Boolean)
      .map((hunk) => {
        const lines = hunk
          .slice(0, -1)
          .split('\n')
          .map((line) => line || ' ');
        const without = (mark: string): number =>
          lines.filter((line) => !line.startsWith(mark)).length;
        const [oldLines, newLines] = [without('+'), without('-')];
        return {
          oldStart: Math.sign(oldLines),
          oldLines,
          newStart: Math.sign(newLines),
          newLines,
          lines,
        };
      });
    return { path, movedTo, change: CHANGES[verb] ?? 'update', hunks: formatHunks(hunks) };
  });
}
