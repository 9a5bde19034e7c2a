import type { Collector } from '../state/use-part.ts';

const CHUNK_CHARACTERS = 4000;
const MOST_STYLE_CODES = 8;
const ESCAPE = '\u001b';
const STYLE_CODE = new RegExp(`${ESCAPE}\\[[\\d;]*m`, 'g');

/** A piece of output that can be drawn alone: `style` has the colour codes still in force. */
export interface Chunk {
  style: string;
  text: string;
}

/** Cuts output at line ends as it arrives, so that only the chunks on screen are ever parsed. */
export const asChunks: Collector<readonly Chunk[]> = {
  empty: [],
  append(held, piece) {
    if (!piece) return held;
    const chunks = held.slice(0, -1);
    let style = held.at(-1)?.style ?? '';
    let rest = (held.at(-1)?.text ?? '') + piece;
    while (rest.length > CHUNK_CHARACTERS) {
      const most = rest.slice(0, CHUNK_CHARACTERS);
      const text = most.slice(0, most.lastIndexOf('\n') + 1 || undefined);
      chunks.push({ style, text });
      style = (style + text).match(STYLE_CODE)?.slice(-MOST_STYLE_CODES).join('') ?? '';
      rest = rest.slice(text.length);
    }
    return [...chunks, { style, text: rest }];
  },
};
