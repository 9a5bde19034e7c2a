/**
 * File names and file contents are bytes, and need not be UTF-8. Here each byte that is not part of
 * a valid character becomes a lone surrogate, U+DC80 to U+DCFF, as in Python's `surrogateescape`.
 * Such a string survives JSON and turns back into the same bytes. It does not survive as an
 * argument of a program or as SQLite text: pass it on standard input, and store it as JSON.
 */
import { isUtf8 } from 'node:buffer';
import { join } from 'node:path';

const ESCAPE_BASE = 0xdc00;
const ESCAPED_BYTE = /([\udc80-\udcff])/u;
/** Matches Latin-1 text: whatever could be one UTF-8 character beyond ASCII, or else one byte. */
const NOT_ASCII =
  /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;

export function decodeLosslessly(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes.toString('latin1').replaceAll(NOT_ASCII, (match) => {
    const sequence = Buffer.from(match, 'latin1');
    if (isUtf8(sequence)) return sequence.toString();
    return String.fromCharCode(...Array.from(sequence, (byte) => ESCAPE_BASE + byte));
  });
}

export function encodeLosslessly(text: string): Buffer {
  if (text.isWellFormed()) return Buffer.from(text);
  const pieces = text.split(ESCAPED_BYTE).map((piece, index) => {
    const isEscapedByte = index % 2 === 1;
    return isEscapedByte ? Buffer.of(piece.charCodeAt(0) - ESCAPE_BASE) : Buffer.from(piece);
  });
  return Buffer.concat(pieces);
}

/** Joins a path for `node:fs`, which would otherwise replace the bytes that are not UTF-8. */
export function diskPath(...parts: string[]): string | Buffer {
  const path = join(...parts);
  return path.isWellFormed() ? path : encodeLosslessly(path);
}
