import type { RowContent } from '../../protocol/rows.ts';
import { revise } from '../timeline/revise.ts';
import { chunkFrom, type Found, type Readable } from './chunks.ts';
import type { Progress } from './progress.ts';

interface Begun {
  content: RowContent;
  offset: number;
}

/**
 * The rows that begin in a chunk before all that was read, each as the whole transcript leaves it.
 * Takes the orphans of those rows from `orphans`, and adds the chunk's own.
 */
export function olderRows(
  transcript: Readable,
  facts: Found[],
  orphans: Progress['orphans'],
): Begun[] {
  const rows = new Map<string, Begun>();

  function take(fact: Found): void {
    if (fact.type === 'row' && !rows.has(fact.row.id)) {
      rows.set(fact.row.id, { content: fact.row, offset: fact.at });
    } else if (fact.type === 'row' || fact.type === 'amend') {
      const row = rows.get(fact.type === 'row' ? fact.row.id : fact.id);
      if (row)
        row.content = revise(row.content, fact.type === 'row' ? fact.row : fact.amend(row.content));
      else if (fact.type === 'amend') addOrphan(orphans, fact);
    }
  }

  facts.forEach(take);
  for (const [id, { offset }] of rows) {
    const later = orphansOf(orphans, id).filter((at) => at > offset);
    delete orphans[id];
    for (const fact of later.flatMap((at) => chunkFrom(transcript, at, 0).facts)) {
      if (fact.type === 'amend' && fact.id === id) take(fact);
    }
  }
  return [...rows.values()];
}

export function addOrphan(
  orphans: Progress['orphans'],
  { id, at }: { id: string; at: number },
): void {
  orphans[id] = [...new Set([...orphansOf(orphans, id), at])].toSorted((a, b) => a - b);
}

function orphansOf(orphans: Progress['orphans'], id: string): number[] {
  return (Object.hasOwn(orphans, id) && orphans[id]) || [];
}
