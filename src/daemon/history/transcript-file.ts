import { closeSync, fstatSync, openSync, readFileSync, readSync } from 'node:fs';
import { zstdDecompressSync } from 'node:zlib';
import type { Transcripts } from '../../engines/engine.ts';
import { linesFrom, type Bytes } from './lines.ts';

const KEEP_UNPACKED_MS = 2000;
/** Files cannot really continue each other in a circle, but a damaged one might say so. */
const MOST_BASES = 100;

/** A transcript's bytes as they are now: unpacked, and behind those of the file that it continues. */
export interface TranscriptFile extends Bytes, Disposable {
  /** The first line of the file itself, which tells its format. */
  readonly firstLine: unknown;
  /** How many of its bytes are the earlier file's. */
  readonly inherited: number;
}

export function openTranscript(path: string, transcripts: Transcripts, depth = 0): TranscriptFile {
  using opened = new DisposableStack();
  const own = path.endsWith('.zst')
    ? unpack(path)
    : plain(opened.adopt(openSync(path, 'r'), closeSync));
  const [first] = linesFrom(own, 0);
  const named = depth < MOST_BASES ? transcripts.baseOf(first?.line) : undefined;
  const base = named && opened.use(openTranscript(named.path, transcripts, depth + 1));
  const inherited = Math.min(named?.length ?? 0, base?.size ?? 0);
  const kept = opened.move();
  return {
    firstLine: first?.line,
    inherited,
    size: inherited + own.size,
    read(start, end) {
      if (!base || start >= inherited) return own.read(start - inherited, end - inherited);
      const before = base.read(start, Math.min(end, inherited));
      return end <= inherited ? before : Buffer.concat([before, own.read(0, end - inherited)]);
    },
    [Symbol.dispose]: () => kept.dispose(),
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
let unpacked: { path: string; bytes: Buffer; expiry: NodeJS.Timeout } | undefined;

function unpack(path: string): Bytes {
  if (unpacked?.path !== path) {
    const bytes = zstdDecompressSync(readFileSync(path));
    clearTimeout(unpacked?.expiry);
    unpacked = {
      path,
      bytes,
      expiry: setTimeout(() => (unpacked = undefined), KEEP_UNPACKED_MS).unref(),
    };
  }
  const { bytes, expiry } = unpacked;
  expiry.refresh();
  return { size: bytes.length, read: (start, end) => bytes.subarray(start, end) };
}
