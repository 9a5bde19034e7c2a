import { use, useEffect, useMemo, useState } from 'react';
import { readPart } from '../../client/bodies.ts';
import { Store, until } from '../../client/store.ts';
import type { Part, Row } from '../../protocol/rows.ts';
import { connection } from './daemon.ts';
import { Place } from './session-views.ts';
import { showError } from './toast.ts';

/** Builds a value from a text that arrives in pieces. */
export interface Collector<T> {
  empty: T;
  append: (held: T, piece: string) => T;
}

const asText: Collector<string> = { empty: '', append: (held, piece) => held + piece };

/** One part of a row: what the head has at once, then the rest, for as long as it grows. */
export function useCollectedPart<T>(row: Row, part: Part, collector: Collector<T>): T {
  const { timeline } = use(Place);
  const parts: Pick<Row, 'id'> & Partial<Record<Part, string>> = row;
  const head = parts[part] ?? '';
  const length = row.body?.[part] ?? 0;
  const [announced] = useState(() => new Store(length));
  const [fetched, setFetched] = useState<T>();

  useEffect(() => announced.set(length), [announced, length]);

  // A final status starts over, since the engine's last word may differ from what it streamed.
  useEffect(() => {
    let wanted = true;
    async function follow(): Promise<void> {
      let value = collector.empty;
      for (let offset = 0, asked = 0; wanted;) {
        const known = Math.max(offset, asked);
        asked = await until(announced, (latest) => latest > known && latest);
        if (!wanted) return;
        for await (const piece of readPart(
          connection,
          { ...timeline, rowId: row.id, part },
          offset,
        )) {
          if (!wanted) return;
          offset += piece.length;
          value = collector.append(value, piece);
          setFetched(value);
        }
      }
    }
    follow().catch(showError);
    return () => {
      wanted = false;
    };
  }, [announced, collector, timeline, row.id, row.status, part]);

  const fromHead = useMemo(() => collector.append(collector.empty, head), [collector, head]);
  return length > 0 ? (fetched ?? fromHead) : fromHead;
}

export function usePart(row: Row, part: Part): string {
  return useCollectedPart(row, part, asText);
}
