import type { Hit } from '../../protocol/search.ts';

const SNIPPET = { before: 50, length: 180 };

export function wordsOf(text: string): string[] {
  return [...new Set(text.normalize().split(/[\s\0]+/))].filter(Boolean);
}

export interface Patterns {
  each: RegExp[];
  /** The words in the order typed. A snippet shows that place, if there is one. */
  phrase: RegExp;
  any: RegExp;
}

export function patternsOf(text: string): Patterns {
  const words = wordsOf(text).map((word) => RegExp.escape(word));
  return {
    each: words.map((word) => new RegExp(word, 'iu')),
    phrase: new RegExp(words.join(String.raw`\s+`), 'iu'),
    any: new RegExp(words.toSorted((a, b) => b.length - a.length).join('|'), 'giu'),
  };
}

/** A line's worth of the text around the words, unless it lacks one of them. */
export function snippetOf(
  text: string,
  { each, phrase, any }: Patterns,
): Pick<Hit, 'snippet' | 'marks'> | undefined {
  if (!each.every((word) => word.test(text))) return undefined;
  const match = phrase.exec(text) ?? each[0]?.exec(text);
  const at = match?.index ?? 0;
  const start = Math.max(0, at - SNIPPET.before);
  const end = Math.max(start + SNIPPET.length, at + (match?.[0].length ?? 0));
  // Either edge may have cut a character in two.
  const shown = text
    .slice(start, end)
    .replaceAll(/\p{Surrogate}/gu, '')
    .replaceAll(/[\s\p{Cc}]+/gu, ' ')
    .trim();
  const snippet = `${start > 0 ? '…' : ''}${shown}${end < text.length ? '…' : ''}`;
  return {
    snippet,
    marks: [...snippet.matchAll(any)].map(({ index, 0: word }) => ({
      start: index,
      end: index + word.length,
    })),
  };
}
