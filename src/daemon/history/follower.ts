import { closeSync, fstatSync, openSync } from 'node:fs';
import { setImmediate as yieldToRequests } from 'node:timers/promises';
import type { RowFact, TranscriptFact, Transcripts } from '../../engines/engine.ts';
import type { Database } from '../store/database.ts';
import { linesAfter, type Line } from './lines.ts';

/** How far a transcript has been read, and how it stood there. Commits with the rows it gave. */
interface Progress {
  end: number;
  /** The last turn has begun and not finished. */
  unfinished: boolean;
  /** Something after the last message may be a message too. */
  ambiguous: boolean;
}

/** Reads one transcript into rows, and then only what is appended. */
export class Follower {
  readonly engineSessionId: string;
  readonly #db: Database;
  readonly #transcripts: Transcripts;
  readonly #apply: (fact: RowFact) => void;
  #path: string | undefined;
  #progress: Progress;

  constructor(
    source: { engineSessionId: string; transcripts: Transcripts },
    sink: { db: Database; apply: (fact: RowFact) => void },
  ) {
    this.engineSessionId = source.engineSessionId;
    this.#transcripts = source.transcripts;
    this.#db = sink.db;
    this.#apply = sink.apply;
    const stored = sink.db.get<{ progress: string }>(
      'SELECT progress FROM transcripts WHERE engineSessionId = ?',
      this.engineSessionId,
    );
    this.#progress = stored
      ? (JSON.parse(stored.progress) as Progress)
      : { end: 0, unfinished: false, ambiguous: false };
  }

  get progress(): Readonly<Progress> {
    return this.#progress;
  }

  /** Whether the engine has written a file for this conversation. */
  exists(): boolean {
    this.#path = this.#transcripts.locate(this.engineSessionId);
    return this.#path !== undefined;
  }

  /** Reads to the end before returning, for the little that a live run adds. */
  readNow(): void {
    while (this.#readChunk());
  }

  async catchUp(): Promise<void> {
    while (this.#readChunk()) await yieldToRequests();
  }

  /** Forgets how the transcript stands, so that what is found later is known to be new. */
  acknowledge(): void {
    this.#save({ ...this.#progress, unfinished: false, ambiguous: false });
  }

  #readChunk(): boolean {
    const path = (this.#path ??= this.#transcripts.locate(this.engineSessionId));
    if (!path) return false;
    const fd = openSync(path, 'r');
    try {
      const { size } = fstatSync(fd);
      const { lines, end } = linesAfter(
        fd,
        size < this.#progress.end ? 0 : this.#progress.end,
        size,
      );
      if (lines.length === 0) return false;
      this.#db.transaction(() => {
        const progress = { ...this.#progress, end };
        for (const fact of lines.flatMap((line) => this.#factsOf(line))) this.#take(fact, progress);
        this.#save(progress);
      });
      return end < size;
    } finally {
      closeSync(fd);
    }
  }

  #factsOf({ offset, text }: Line): TranscriptFact[] {
    if (!text.trim()) return [];
    try {
      return this.#transcripts.read(JSON.parse(text), offset);
    } catch {
      const id = `${this.engineSessionId}@${offset}`;
      const notice = `A damaged record of the transcript was skipped, at byte ${offset}.`;
      return [
        { type: 'row', row: { id, kind: 'notice', status: 'done', topic: 'info', text: notice } },
        { type: 'anonymous-input' },
      ];
    }
  }

  #take(fact: TranscriptFact, progress: Progress): void {
    if (fact.type === 'turn') progress.unfinished = fact.state !== 'finished';
    else if (fact.type === 'anonymous-input') progress.ambiguous = true;
    else this.#apply(fact);
    if (fact.type === 'row' && fact.row.kind === 'user') progress.ambiguous = false;
  }

  #save(progress: Progress): void {
    const json = JSON.stringify(progress);
    this.#db.run('REPLACE INTO transcripts VALUES (?, ?)', this.engineSessionId, json);
    this.#progress = progress;
  }
}
