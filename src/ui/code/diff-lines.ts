import { parsePatch, type StructuredPatchHunk } from 'diff';
import { cutShort, type Line } from './code-line.tsx';

/** The lines of each file in a unified diff, or nothing if it does not parse. */
export function linesByFile(diff: string): Line[][] | undefined {
  try {
    return parsePatch(diff).map(({ hunks }) => hunks.flatMap(hunkLines));
  } catch {
    return undefined;
  }
}

function hunkLines({ oldStart, newStart, lines }: StructuredPatchHunk, index: number): Line[] {
  const listed: Line[] = index > 0 ? [{ type: 'gap', text: '' }] : [];
  let [before, after] = [oldStart, newStart];
  let unanswered: Line[] = [];
  let answered = 0;
  // Where endings differ they show, or a line would seem to be replaced by itself.
  const isMixed = lines.some(
    (line, at) => !/^\\|\r$/.test(line) && !lines[at + 1]?.startsWith('\\'),
  );
  for (const marked of lines) {
    const text = cutShort(marked.slice(1).replace(/\r$/, ''));
    const showsReturn = isMixed && marked.endsWith('\r');
    if (marked.startsWith('-')) {
      const line: Line = { type: 'removed', text, showsReturn, number: before++ };
      listed.push(line);
      unanswered.push(line);
    } else if (marked.startsWith('+')) {
      const replaced = unanswered[answered++];
      if (replaced) replaced.counterpart = text;
      listed.push({
        type: 'added',
        text,
        showsReturn,
        number: after++,
        counterpart: replaced?.text,
      });
    } else if (marked.startsWith('\\')) {
      listed.push({ type: 'gap', text: 'No newline at the end' });
    } else {
      [unanswered, answered] = [[], 0];
      listed.push({ type: 'plain', text, numberBefore: before++, number: after++ });
    }
  }
  return listed;
}
