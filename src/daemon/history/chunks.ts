/** Cuts a transcript into steps short enough that no request waits long behind one. */
import type { Reader, TranscriptFact } from '../../engines/engine.ts';
import { noticeFact } from '../../engines/facts.ts';
import { isWhole, linesBefore, linesFrom, lineStart, type Bytes, type Line } from './lines.ts';

const CHUNK_BYTES = 96 * 1024;

/** A fact, and the byte at which its line starts. */
export type Found = Fact & { at: number };

type Fact = TranscriptFact | { type: 'damaged' };

export interface Chunk {
  start: number;
  end: number;
  facts: Found[];
}

/** A transcript, and how its lines are read. `name` is unique within the session. */
export interface Readable {
  name: string;
  bytes: Bytes;
  reader: Reader;
}

/** Holds one line at least, if there is one. */
export function chunkFrom(transcript: Readable, start: number, length = CHUNK_BYTES): Chunk {
  const lines: Line[] = [];
  for (const line of linesFrom(transcript.bytes, start)) {
    lines.push(line);
    if (line.end - start >= length) break;
  }
  return { start, end: lines.at(-1)?.end ?? start, facts: factsOf(transcript, lines) };
}

export function chunkBefore(transcript: Readable, end: number): Chunk {
  const { bytes } = transcript;
  const start = lineStart(bytes, Math.max(0, end - CHUNK_BYTES));
  const lines = [...linesFrom({ size: end, read: (from, to) => bytes.read(from, to) }, start)];
  return { start, end, facts: factsOf(transcript, lines) };
}

function factsOf({ name, bytes, reader }: Readable, lines: Line[]): Found[] {
  function* earlier(index: number): Generator<Line> {
    for (let i = index - 1; i >= 0; i--) yield lines[i] as Line;
    yield* linesBefore(bytes, lines[0]?.offset ?? 0);
  }

  function read(line: Line, index: number): Fact[] {
    try {
      if (isWhole(line)) return reader.read(line, () => earlier(index).filter(isWhole));
    } catch {
      // A record whose fields are not what its type promises is damaged too.
    }
    const text = `A damaged record of the transcript was skipped, at byte ${line.offset}.`;
    return [noticeFact(`${name}@${line.offset}`, 'info', text), { type: 'damaged' }];
  }

  return lines.flatMap((line, index) =>
    read(line, index).map((fact) => ({ ...fact, at: line.offset })),
  );
}
