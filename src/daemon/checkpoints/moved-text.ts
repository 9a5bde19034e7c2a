/**
 * An agent may move a file, or some of its lines, to another. If the first cannot be rewound,
 * rewinding the second would delete the only copy.
 */
import { blobOf, type Edit, type Version } from './change.ts';
import type { Objects } from './objects.ts';

/** Shorter lines, such as `});`, are in too many files to say where they came from. */
const SHORTEST_LINE = 8;

/**
 * Gives the files in `edits` that must be left because they hold what another file has lost.
 * `losses` lead from each earlier version of the files that are left to their present one.
 */
export async function holdersOfMovedText(
  objects: Objects,
  losses: Edit[],
  edits: Edit[],
): Promise<string[]> {
  if (losses.length === 0 || edits.length === 0) return [];
  const versions = [...losses, ...edits].flatMap(({ before, after }) => [before, after]);
  const texts = await objects.smallTexts(versions.filter((one) => one !== null).map(blobOf));

  /** A file that is binary or large counts as one piece. */
  function piecesOf(version: Version): Set<string> {
    if (!version) return new Set();
    const lines = texts
      .get(blobOf(version))
      ?.split('\n')
      .map((line) => line.trim());
    if (!lines) return new Set([blobOf(version)]);
    const long = lines.filter((line) => line.length >= SHORTEST_LINE);
    return new Set(long.length > 0 ? long : lines.filter(Boolean));
  }
  const removedBy = ({ before, after }: Edit): string[] => [
    ...piecesOf(before).difference(piecesOf(after)),
  ];

  const restored = new Set(edits.flatMap(({ after }) => [...piecesOf(after)]));
  const lost = new Set(losses.flatMap(removedBy)).difference(restored);
  return edits
    .filter((edit) => removedBy(edit).some((piece) => lost.has(piece)))
    .map(({ path }) => path);
}
