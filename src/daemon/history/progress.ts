import { crc32 } from 'node:zlib';
import { READER_VERSION, type TurnState } from '../../engines/engine.ts';
import type { Database } from '../store/database.ts';
import type { Span } from '../timeline/row-store.ts';
import type { Bytes } from './lines.ts';
import type { TranscriptFile } from './transcript-file.ts';

/** Which bytes of a transcript have been read, and how it stood there. Commits with their rows. */
export interface Progress {
  start: number;
  end: number;
  /** Of the bytes just before `end`. If they change, the file was cut or replaced. */
  fingerprint: number;
  /** The file's name. Reins 0.1.0 left it out. */
  file?: string;
  /**
   * The file was replaced, and is being read once more. A copy is `seeking` until the first of its
   * own rows, since the rows that it was copied from may have other ids.
   */
  replaced?: 'seeking' | 'reading';
  /** Rows are missing among those that were read, until it has been read again. */
  hasGaps?: boolean;
  hasLiveIds?: boolean;
  /** The `READER_VERSION` that has read all of it. The first version left this out. */
  reader?: number;
  /** Of the last turn. Unknown while reading backwards has not come to a sign of it. */
  turn?: TurnState;
  /** Something after the last message may be a message too. */
  ambiguous: boolean;
  /** The text of that record, if there is only one and it can be read. */
  ambiguousText?: string;
  /** Where the last message of Reins's own run ends, or else where that run began. */
  lastMessage?: { offset: number; rowId?: string };
  /** By row id, the lines that amend a row whose first line is not read yet. */
  orphans: Record<string, number[]>;
  /** Each from just after the line that a branch goes on from, to the branch's first line. */
  branches: Span[];
}

export function nothingRead(bytes: TranscriptFile | undefined, at = 0): Progress {
  const turn = at === 0 ? 'finished' : undefined;
  return {
    start: at,
    end: at,
    fingerprint: bytes ? fingerprint(bytes, at) : 0,
    file: bytes?.name,
    reader: READER_VERSION,
    turn,
    ambiguous: false,
    orphans: {},
    branches: [],
  };
}

export function fingerprint(bytes: Bytes, end: number): number {
  return crc32(bytes.read(Math.max(0, end - 1024), end));
}

/** What a resume would leave out. A branch that was itself abandoned gives back what it took. */
export function abandoned(branches: Span[]): Span[] {
  const spans: Span[] = [];
  for (const branch of branches.toSorted((a, b) => b[1] - a[1])) {
    if (!isWithin(spans, branch[1])) spans.push(branch);
  }
  return spans;
}

export function isWithin(spans: Span[], offset: number): boolean {
  return spans.some(([from, to]) => from <= offset && offset < to);
}

export function loadProgress(
  db: Database,
  sessionId: string,
  name: string,
): { transcript: number; progress: Progress | undefined } {
  const sql = 'SELECT transcript, progress FROM transcripts WHERE sessionId = ? AND name = ?';
  const stored = db.get<{ transcript: number; progress: string | null }>(sql, sessionId, name);
  return {
    transcript:
      stored?.transcript ??
      db.run('INSERT INTO transcripts (sessionId, name) VALUES (?, ?)', sessionId, name).rowid,
    progress: stored?.progress ? (JSON.parse(stored.progress) as Progress) : undefined,
  };
}

export function saveProgress(db: Database, transcript: number, progress: Progress): void {
  db.run(
    'UPDATE transcripts SET progress = ? WHERE transcript = ?',
    JSON.stringify(progress),
    transcript,
  );
}
