/** Ties a comment to its line by what the line and its neighbours say, since numbers shift. */

export interface NumberedLine {
  number?: number;
  text: string;
}

export interface Anchor {
  /** Where the line was last seen. */
  number: number;
  code: string;
  /** The neighbouring lines, nearest first. */
  above: string[];
  below: string[];
}

const NEIGHBOURS = 3;

export function anchorAt(lines: NumberedLine[], index: number): Anchor {
  const texts = (from: number, to: number): string[] =>
    lines.slice(Math.max(0, from), to).map(({ text }) => text);
  return {
    number: lines[index]?.number ?? 0,
    code: lines[index]?.text ?? '',
    above: texts(index - NEIGHBOURS, index).toReversed(),
    below: texts(index + 1, index + 1 + NEIGHBOURS),
  };
}

interface Match<Line> {
  line: Line;
  sharedNeighbours: number;
  distance: number;
}

/**
 * Finds the line in any of these versions of its file. Of several with the same text, the one with
 * the most of its old neighbours wins, and then the nearest.
 */
export function findAnchored<Line extends NumberedLine>(
  versions: Line[][],
  anchor: Anchor,
): Line | undefined {
  const matches = versions.flatMap((lines) => matchesIn(lines, anchor));
  const [best] = matches.toSorted(
    (a, b) => b.sharedNeighbours - a.sharedNeighbours || a.distance - b.distance,
  );
  // Among strangers, a brace or a blank line is more likely another one than the same.
  const isDistinct = matches.length === 1 && /\w/.test(anchor.code);
  const isConvincing = best && (best.sharedNeighbours > 0 || best.distance === 0 || isDistinct);
  return isConvincing ? best.line : undefined;
}

function matchesIn<Line extends NumberedLine>(lines: Line[], anchor: Anchor): Match<Line>[] {
  const shared = (before: string[], now: string[]): number =>
    before.filter((text, index) => text === now[index]).length;
  return lines.flatMap((line, index) => {
    if (line.text !== anchor.code) return [];
    const { above, below, number } = anchorAt(lines, index);
    const sharedNeighbours = shared(anchor.above, above) + shared(anchor.below, below);
    return [{ line, sharedNeighbours, distance: Math.abs(number - anchor.number) }];
  });
}
