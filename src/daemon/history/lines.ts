import { readSync } from 'node:fs';

const NEWLINE = 0x0a;
const CHUNK_BYTES = 256 * 1024;

export interface Line {
  offset: number;
  text: string;
}

/** About a chunk of whole lines from `start` on. A last line without its newline is left. */
export function linesAfter(
  fd: number,
  start: number,
  size: number,
): { lines: Line[]; end: number } {
  for (let length = CHUNK_BYTES; ; length *= 4) {
    const bytes = read(fd, start, Math.min(start + length, size));
    const whole = bytes.subarray(0, bytes.lastIndexOf(NEWLINE) + 1);
    if (whole.length > 0 || start + length >= size) {
      return { lines: splitLines(whole, start), end: start + whole.length };
    }
  }
}

function read(fd: number, start: number, end: number): Buffer {
  const bytes = Buffer.allocUnsafe(end - start);
  return bytes.subarray(0, readSync(fd, bytes, 0, bytes.length, start));
}

const decoder = new TextDecoder();

function splitLines(bytes: Buffer, base: number): Line[] {
  const lines: Line[] = [];
  for (let start = 0; start < bytes.length;) {
    const end = bytes.indexOf(NEWLINE, start);
    lines.push({ offset: base + start, text: decoder.decode(bytes.subarray(start, end)) });
    start = end + 1;
  }
  return lines;
}
