/** Separates the agent's lines of a file from those that others wrote between its edits. */
import { diffArrays } from 'diff';

/** Past this many changed lines, finding the shortest diff takes too long to be worth it. */
const MOST_EDITS = 1000;

type Writer = 'agent' | 'other';

interface WovenLine {
  text: string;
  addedBy?: Writer;
  removedBy?: Writer;
}

/**
 * Takes the file's text before and after each of the agent's edits, oldest first. Gives two texts
 * that differ by the agent's lines alone: what others did is in both.
 */
export function agentLines(edits: { before: string; after: string }[]): {
  before: string;
  after: string;
} {
  let lines: WovenLine[] = linesOf(edits[0]?.before ?? '').map((text) => ({ text }));
  for (const { before, after } of edits)
    lines = weave(weave(lines, before, 'other'), after, 'agent');
  return {
    before: textOf(lines.filter((line) => line.addedBy !== 'agent' && line.removedBy !== 'other')),
    // A line that the agent wrote is its work even if someone removed it later.
    after: textOf(
      lines.filter(
        ({ addedBy, removedBy }) => !removedBy || (addedBy === 'agent' && removedBy === 'other'),
      ),
    ),
  };
}

/** Adds a new version to all the lines that the file has ever had, which keep their order. */
function weave(lines: WovenLine[], text: string, writer: Writer): WovenLine[] {
  const old = lines.filter(({ removedBy }) => !removedBy).map((line) => line.text);
  const next = linesOf(text);
  const parts = diffArrays(old, next, { maxEditLength: MOST_EDITS }) ?? [
    { value: old, added: false, removed: true },
    { value: next, added: true, removed: false },
  ];
  const woven: WovenLine[] = [];
  const earlier = lines.values();
  for (const { value, added, removed } of parts) {
    for (const one of value) {
      if (added) {
        woven.push({ text: one, addedBy: writer });
        continue;
      }
      let line = earlier.next().value;
      for (; line?.removedBy; line = earlier.next().value) woven.push(line);
      if (line) woven.push(removed ? { ...line, removedBy: writer } : line);
    }
  }
  return [...woven, ...earlier];
}

function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** A line that once ended the file without a line break may now have others after it. */
function textOf(lines: WovenLine[]): string {
  const last = lines.length - 1;
  return lines
    .map(({ text }, index) => (index === last || text.endsWith('\n') ? text : `${text}\n`))
    .join('');
}
