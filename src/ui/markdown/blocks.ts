import { Lexer, type MarkedToken } from 'marked';

/** Markdown as blocks. The first `settled.count` of them, `settled.length` characters, are final. */
export interface Blocks {
  text: string;
  tokens: MarkedToken[];
  settled: { count: number; length: number };
}

export const noBlocks: Blocks = { text: '', tokens: [], settled: { count: 0, length: 0 } };

/** Reads only the tail of a text that has grown. Blocks that are final keep their identity. */
export function lexBlocks(text: string, before: Blocks): Blocks {
  const kept = text.startsWith(before.text) ? before : noBlocks;
  const { tokens: tail, definesLinks } = lex(text.slice(kept.settled.length));
  // A link's definition changes blocks anywhere, so such a text is always read whole.
  if (definesLinks) return { ...noBlocks, text, tokens: lex(text).tokens };

  // The last block may yet join the one before it, as "2" does when it becomes "2. Then".
  const open = tail.filter(({ type }) => type !== 'space').slice(-2)[0];
  const settled = { ...kept.settled };
  for (const token of tail) {
    // marked rewrites some input, such as CRLF, and then its lengths are not the text's.
    if (!open || token === open || !text.startsWith(token.raw, settled.length)) break;
    settled.count += 1;
    settled.length += token.raw.length;
  }
  return { text, settled, tokens: [...kept.tokens.slice(0, kept.settled.count), ...tail] };
}

function lex(text: string): { tokens: MarkedToken[]; definesLinks: boolean } {
  try {
    const list = Lexer.lex(text);
    return { tokens: [...list] as MarkedToken[], definesLinks: Object.keys(list.links).length > 0 };
  } catch {
    // Thousands of nested quotes or lists overflow marked's stack. They are still text.
    return { tokens: [{ type: 'code', raw: text, text }], definesLinks: false };
  }
}
