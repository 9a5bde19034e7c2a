import { useEffect, useState } from 'react';
import { messageOf } from '../../protocol/errors.ts';
import type { Hit, Search } from '../../protocol/search.ts';
import { connection } from '../state/daemon.ts';

interface Found {
  hits: Hit[];
  more?: boolean;
  error?: string;
}

/**
 * Searches as a person types, one search at a time, and again as indexing goes on. The last hits
 * stay until the next arrive, so the list does not flash.
 */
export function useSearch(wanted: Search, indexed: number): Found & { settled: boolean } {
  const question = JSON.stringify([wanted, indexed]);
  const [asked, setAsked] = useState(question);
  const [found, setFound] = useState<Found & { question: string }>({ question, hits: [] });
  if (asked !== question && found.question === asked) setAsked(question);

  useEffect(() => {
    const [search] = JSON.parse(asked) as [Search];
    const answer = search.text
      ? connection.call('history.search', search)
      : Promise.resolve({ hits: [] });
    answer.then(
      (result) => setFound({ ...result, question: asked }),
      (error: unknown) => setFound({ hits: [], error: messageOf(error), question: asked }),
    );
  }, [asked]);
  return { ...found, settled: found.question === question };
}
