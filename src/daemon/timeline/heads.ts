import type { Part, Row, RowContent } from '../../protocol/rows.ts';

/** How much of each part a head carries. */
export const HEAD_LENGTH: Record<Part, number> = {
  text: 64_000,
  command: 1000,
  input: 0,
  output: 0,
  diff: 0,
};

const PARTS = Object.keys(HEAD_LENGTH) as Part[];

export type Parts = Partial<Record<Part, string>>;

/** A row with every part whole. */
export interface WholeRow {
  content: RowContent;
  position: number;
  revision: number;
}

export function partsOf(content: RowContent): Parts {
  return content as Parts;
}

/** Streamed pieces add to a row's text, or else to its output. */
export function streamedPart(content: RowContent): Part {
  return 'text' in content ? 'text' : 'output';
}

export function withAppended(content: RowContent, text: string): RowContent {
  const part = streamedPart(content);
  return { ...content, [part]: (partsOf(content)[part] ?? '') + text };
}

/** Splits a row into the head that pages carry and the parts that do not fit in it. */
export function split({ content, position, revision }: WholeRow): { head: Row; bodies: Parts } {
  const head: Row & Parts = { ...content, position, revision };
  const bodies: Parts = {};
  for (const part of PARTS) {
    const text = head[part];
    if (text === undefined || text.length <= HEAD_LENGTH[part]) continue;
    bodies[part] = text;
    head.body = { ...head.body, [part]: text.length };
    if (HEAD_LENGTH[part] === 0) delete head[part];
    else head[part] = pieceOf(text, 0, HEAD_LENGTH[part]);
  }
  return { head, bodies };
}

export function join(head: Row, bodies: Parts): WholeRow {
  const { position, revision, body: _lengths, ...content } = head;
  return { content: { ...content, ...bodies }, position, revision };
}

/** Up to `length` units from `start`, never ending in the middle of a character. */
export function pieceOf(text: string, start: number, length: number): string {
  const end = start + length;
  const splitsPair = (text.codePointAt(end - 1) ?? 0) > 0xffff;
  return text.slice(start, splitsPair ? end - 1 : end);
}
