import { closeSync, fstatSync, openSync, readFileSync, readSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { zstdDecompressSync } from 'node:zlib';
import type { Transcripts } from '../../engines/engine.ts';
import { log } from '../../platform/log.ts';
import { linesFrom, type Bytes } from './lines.ts';

const KEEP_UNPACKED_MS = 2000;

/**
 * A transcript's bytes as they are now, unpacked. A file may continue a base file, which may
 * continue another. What it inherits from them comes before its own bytes.
 */
export interface TranscriptFile extends Bytes, Disposable {
  /** It stays the same when the file is moved or compressed. */
  readonly name: string;
  /** The first line of the file itself, which tells its format. */
  readonly firstLine: unknown;
  /** How many of its bytes come from earlier files. */
  readonly inherited: number;
  /** How many of those come from the nearest of them, its base. */
  readonly fromBase: number;
}

export function openTranscript(path: string, transcripts: Transcripts): TranscriptFile {
  using opened = new DisposableStack();
  const open = (file: string): Bytes =>
    file.endsWith('.zst') ? unpack(file) : plain(opened.adopt(openSync(file, 'r'), closeSync));

  const own = open(path);
  const firstLine = firstLineOf(own);
  const pieces = [own];
  // Files cannot really continue each other in a circle, but a damaged one might say so.
  const seen = new Set([path]);
  let base = transcripts.baseOf(firstLine);
  while (base && !seen.has(base.path)) {
    const bytes = open(base.path);
    seen.add(base.path);
    pieces.unshift({ ...bytes, size: Math.min(base.length, bytes.size) });
    base = transcripts.baseOf(firstLineOf(bytes));
  }

  const whole = pieces.length > 1 ? concatenate(pieces) : own;
  const kept = opened.move();
  return {
    ...whole,
    name: basename(path, '.zst'),
    firstLine,
    inherited: whole.size - own.size,
    fromBase: pieces.at(-2)?.size ?? 0,
    [Symbol.dispose]: () => kept.dispose(),
  };
}

/** A text that changes whenever the file does. */
export function versionOf(path: string): string {
  const { size, mtimeMs } = statSync(path);
  return `${path} ${size} ${mtimeMs}`;
}

function firstLineOf(bytes: Bytes): unknown {
  const [first] = linesFrom(bytes, 0);
  return first?.line;
}

function concatenate(pieces: Bytes[]): Bytes {
  return {
    size: pieces.reduce((sum, { size }) => sum + size, 0),
    read(start, end) {
      const parts: Buffer[] = [];
      let offset = 0;
      for (const piece of pieces) {
        const from = Math.max(start - offset, 0);
        const to = Math.min(end - offset, piece.size);
        if (from < to) parts.push(piece.read(from, to));
        offset += piece.size;
      }
      return Buffer.concat(parts);
    },
  };
}

function plain(fd: number): Bytes {
  return {
    size: fstatSync(fd).size,
    read(start, end) {
      const bytes = Buffer.allocUnsafe(end - start);
      return bytes.subarray(0, readSync(fd, bytes, 0, bytes.length, start));
    },
  };
}

/** A transcript is read in many short steps, and a compressed one can only be read whole. */
const unpacked = new Map<string, { bytes: Buffer; expiry: NodeJS.Timeout }>();

function unpack(path: string): Bytes {
  const key = versionOf(path);
  const { bytes, expiry } = unpacked.get(key) ?? {
    bytes: decompress(path),
    expiry: setTimeout(() => unpacked.delete(key), KEEP_UNPACKED_MS).unref(),
  };
  unpacked.set(key, { bytes, expiry: expiry.refresh() });
  return { size: bytes.length, read: (start, end) => bytes.subarray(start, end) };
}

/** A file that cannot be unpacked reads as an empty one, so that its session still opens. */
function decompress(path: string): Buffer {
  const packed = readFileSync(path);
  try {
    return zstdDecompressSync(packed);
  } catch (error) {
    log.warn('A compressed transcript is damaged', { path, error });
    return Buffer.alloc(0);
  }
}
