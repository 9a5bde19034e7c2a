import { structuredPatch, type StructuredPatchHunk } from 'diff';
import type { FileChange } from '../protocol/rows.ts';

/** Past this many changed lines, finding the shortest diff takes too long to be worth it. */
const MOST_EDITS = 1000;

export type FileEdit = Omit<FileChange, 'added' | 'removed'> & { hunks: string };

/** The files of an edit with their counts, and one unified diff of them all. */
export function describeEdits(edits: FileEdit[]): { files: FileChange[]; diff: string } {
  const files = edits.map(({ hunks, ...file }) => ({
    ...file,
    added: hunks.match(/(^|\n)\+/g)?.length ?? 0,
    removed: hunks.match(/(^|\n)-/g)?.length ?? 0,
  }));
  const sections = edits.map(({ path, change, movedTo, hunks }) => {
    const from = change === 'add' ? '/dev/null' : path;
    const to = change === 'delete' ? '/dev/null' : (movedTo ?? path);
    return `--- ${from}\n+++ ${to}\n${hunks && !hunks.endsWith('\n') ? `${hunks}\n` : hunks}`;
  });
  return { files, diff: sections.join('') };
}

export function formatHunks(hunks: readonly StructuredPatchHunk[]): string {
  return hunks
    .map(({ oldStart, oldLines, newStart, newLines, lines }) => {
      return `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@\n${lines.join('\n')}\n`;
    })
    .join('');
}

export function hunksBetween(before: string, after: string): string {
  const options = { context: 3, maxEditLength: MOST_EDITS };
  const shortest = before && after && structuredPatch('', '', before, after, '', '', options);
  return formatHunks(shortest ? shortest.hunks : replacement(before, after));
}

function replacement(before: string, after: string): StructuredPatchHunk[] {
  const [removed, added] = [marked('-', before), marked('+', after)];
  const lines = [...removed, ...added];
  if (lines.length === 0) return [];
  const [oldLines, newLines] = [removed.length, added.length];
  return [
    { oldStart: Math.sign(oldLines), oldLines, newStart: Math.sign(newLines), newLines, lines },
  ];
}

function marked(mark: string, text: string): string[] {
  return text
    ? text
        .replace(/\n$/, '')
        .split('\n')
        .map((line) => mark + line)
    : [];
}
