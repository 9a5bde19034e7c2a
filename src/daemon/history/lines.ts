/** Reads JSON lines in either direction, and no further than they are asked for. */
import type { Entry } from '../../engines/engine.ts';

const NEWLINE = 0x0a;
const WINDOW_BYTES = 32 * 1024;
const EDGE_BYTES = 64 * 1024;

export interface Bytes {
  readonly size: number;
  read(start: number, end: number): Buffer;
}

/** Its `line` is undefined if it is damaged. */
export interface Line extends Entry<object | undefined> {
  end: number;
}

/** A last line without its newline counts if it is whole. Otherwise it is still being written. */
export function* linesFrom(bytes: Bytes, from: number): Generator<Line> {
  for (let [start, length] = [from, WINDOW_BYTES]; start < bytes.size;) {
    const end = Math.min(start + length, bytes.size);
    const window = bytes.read(start, end);
    let next = 0;
    for (let stop; (stop = window.indexOf(NEWLINE, next) + 1) > 0; next = stop) {
      yield* parse(window.subarray(next, stop), start + next);
    }
    if (end === bytes.size)
      return yield* parse(window.subarray(next), start + next).filter(isWhole);
    [start, length] = [start + next, next > 0 ? WINDOW_BYTES : length * 4];
  }
}

/** Nearest first. */
export function* linesBefore(bytes: Bytes, to: number): Generator<Line> {
  for (let end = to; end > 0;) {
    const start = lineStart(bytes, Math.max(0, end - WINDOW_BYTES));
    const window = bytes.read(start, end);
    for (let stop = window.length; stop > 0;) {
      const next = stop > 1 ? window.lastIndexOf(NEWLINE, stop - 2) + 1 : 0;
      yield* parse(window.subarray(next, stop), start + next);
      stop = next;
    }
    end = start;
  }
}

/** Where the line that holds this byte starts. */
export function lineStart(bytes: Bytes, offset: number): number {
  for (let [end, length] = [offset, 4096]; end > 0; length = Math.min(length * 4, 1 << 22)) {
    const start = Math.max(0, end - length);
    const newline = bytes.read(start, end).lastIndexOf(NEWLINE);
    if (newline >= 0) return start + newline + 1;
    end = start;
  }
  return 0;
}

/** The lines near the end, and then near the start, that hold a text. No other line is parsed. */
export function* linesNearEdges(bytes: Bytes, text: string): Generator<Line> {
  const tail = Math.max(0, bytes.size - EDGE_BYTES);
  for (const [start, end] of [
    [tail, bytes.size],
    [0, Math.min(tail, EDGE_BYTES)],
  ] as const) {
    const edge = bytes.read(start, end);
    // Looking forwards is several times as quick.
    const found: number[] = [];
    for (let at = edge.indexOf(text); at >= 0; at = edge.indexOf(text, at + 1)) found.push(at);
    for (const at of found.toReversed()) {
      const next = edge.lastIndexOf(NEWLINE, at) + 1;
      const stop = edge.indexOf(NEWLINE, at) + 1 || edge.length;
      yield* parse(edge.subarray(next, stop), start + next);
    }
  }
}

export function isWhole(line: Line): line is Line & Entry<object> {
  return line.line !== undefined;
}

const decoder = new TextDecoder();

/** Gives nothing for a blank line. */
function parse(bytes: Buffer, offset: number): Line[] {
  const place = { offset, end: offset + bytes.length };
  try {
    const text = decoder.decode(bytes);
    if (!/\S/.test(text)) return [];
    const line: unknown = JSON.parse(text);
    return [{ ...place, line: typeof line === 'object' && line ? line : undefined }];
  } catch {
    return [{ ...place, line: undefined }];
  }
}
