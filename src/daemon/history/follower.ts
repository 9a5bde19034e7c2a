import { READER_VERSION, type RowFact, type Transcripts } from '../../engines/engine.ts';
import { noticeFact } from '../../engines/facts.ts';
import type { RowContent } from '../../protocol/rows.ts';
import type { UsageFact } from '../accounts/usage.ts';
import type { Database } from '../store/database.ts';
import type { Timeline } from '../timeline/timeline.ts';
import { chunkBefore, chunkFrom, type Found, type Readable } from './chunks.ts';
import {
  adjustTo,
  changeSince,
  retractUnreadable,
  tellOfLosses,
  tellOfUnreadable,
  type OpenTranscript,
  type Reading,
} from './file-changes.ts';
import { lineStart } from './lines.ts';
import { addOrphan, olderRows } from './older-rows.ts';
import { storePicture } from './pictures.ts';
import {
  abandoned,
  fingerprint,
  isWithin,
  loadProgress,
  nothingRead,
  saveProgress,
  type Progress,
} from './progress.ts';
import { Rereading } from './rereading.ts';
import { openTranscript, versionOf } from './transcript-file.ts';
import { isStop, UnfinishedTurn } from './unfinished-turn.ts';

export interface Source {
  sessionId: string;
  /** The engine's id for a segment, or the id of a subagent's row. */
  name: string;
  isChild: boolean;
  /** A segment after the first may begin with a copy of rows that came from an earlier one. */
  mayBeCopy: boolean;
  locate(): { path: string; transcripts: Transcripts } | undefined;
}

export interface Sink {
  db: Database;
  timeline: Timeline;
  apply(fact: RowFact): void;
  count(usage: UsageFact): void;
  /** Reins's own run is the writer, so its rows are also seen live. */
  isOwnRun(): boolean;
}

/** Reads one transcript into rows, a short step at a time: from its end backwards, and as it grows. */
export class Follower {
  readonly source: Source;
  readonly unfinishedTurn: UnfinishedTurn;
  /** When it was last looked at, the file was empty or had lost its format. */
  isUnreadable = false;
  /** The session has gone on in another transcript, so its agent will not know what this one gains. */
  isLeftBehind = false;
  readonly #sink: Sink;
  readonly #transcript: number;
  #progress: Progress | undefined;
  /** Of a file that is left behind, as it was when it had been read to its end. */
  #readVersion: string | undefined;
  /** Kept from step to step, since a reader learns about its file. */
  #reading: { path: string; reader: Readable['reader'] } | undefined;

  constructor(source: Source, sink: Sink) {
    const { transcript, progress } = loadProgress(sink.db, source.sessionId, source.name);
    this.source = source;
    this.#sink = sink;
    this.unfinishedTurn = new UnfinishedTurn(sink.timeline, source.name);
    this.#transcript = transcript;
    this.#progress = progress;
    if (progress?.start) sink.timeline.hasUnread = true;
  }

  get progress(): Readonly<Progress> {
    return this.#progress ?? nothingRead(undefined);
  }

  /** Reads a step of what is new, and says whether there is more. */
  readNewer(): boolean {
    // Each rewind leaves a transcript behind, and opening one opens all those that it continues.
    const path = this.isLeftBehind && this.source.locate()?.path;
    const version = path ? versionOf(path) : undefined;
    if (version && version === this.#readVersion) return false;
    const hasMore = this.#readNewer();
    this.#readVersion = hasMore ? undefined : version;
    return hasMore;
  }

  #readNewer(): boolean {
    using file = this.#open();
    if (!file) return false;
    const { bytes } = file;
    const { timeline } = this.#sink;
    if (!this.#progress && timeline.isEmpty && !this.#sink.isOwnRun()) {
      this.#progress = {
        ...nothingRead(bytes, chunkFrom(file, lineStart(bytes, bytes.size)).end),
        hasLiveIds: file.reader.hasLiveIds,
      };
      if (this.#progress.start > 0) this.#readOlder(file);
      return false;
    }
    if (!this.#keepUpWith(file)) return false;

    const { end, facts } = chunkFrom(file, this.progress.end);
    const hasMore = end > this.progress.end && end < bytes.size;
    if (end === this.progress.end && !this.progress.replaced) return false;
    this.#commit((progress) => {
      if (!this.#sink.isOwnRun()) this.unfinishedTurn.retract(progress, facts);
      Object.assign(progress, {
        end,
        fingerprint: fingerprint(bytes, end),
        file: bytes.name,
        hasLiveIds: file.reader.hasLiveIds,
      });
      for (const fact of facts) this.#takeNewer(fact, progress);
      if (progress.replaced && !hasMore) tellOfLosses(progress, this.#readingOf(file));
    });
    return hasMore;
  }

  /** Reads a step of what lies before all that was read, and says whether there is more. */
  readOlder(): boolean {
    if (this.progress.start === 0) return false;
    using file = this.#open();
    if (file && this.#keepUpWith(file) && this.progress.start > 0) this.#readOlder(file);
    else this.#sink.timeline.hasUnread = false;
    return this.#sink.timeline.hasUnread;
  }

  /**
   * If an older reader made this transcript's rows or left gaps, corrects them, a step at a time. A
   * copy is read from its first own row, since the rows before that are another transcript's.
   */
  *readAgain(): Generator<void> {
    const { reader, start, end, hasGaps, hasLiveIds } = this.progress;
    const isDue = (reader !== READER_VERSION || hasGaps) && start === 0;
    using file = isDue ? this.#open(true) : undefined;
    if (!file || changeSince(this.progress, file)) return;
    const { db, timeline } = this.#sink;
    const placed = timeline.origins.placedIn(this.#transcript);
    const rereading = new Rereading(timeline, (row, isOwnTurn) =>
      this.#isLeftOut(row, isOwnTurn, hasLiveIds === true),
    );
    for (let at = this.source.mayBeCopy ? (placed[0]?.offset ?? end) : 0; at < end;) {
      const chunk = chunkFrom(file, at);
      if (chunk.end === at) return;
      const facts = chunk.facts.filter((fact) => fact.at < end);
      this.#commit(() => {
        for (const fact of facts) {
          if (fact.type === 'usage') this.#sink.count(fact);
          else if (fact.type === 'image') storePicture(db, this.source.sessionId, fact);
          else rereading.take(fact);
        }
      });
      at = chunk.end;
      yield;
    }
    // A run keeps positions for its rows. It changes the file, which is then looked at again.
    if (this.#sink.isOwnRun()) return;
    this.#commit((progress) => {
      const obsolete = rereading.obsolete(placed.map(({ id }) => id));
      timeline.correct(this.#transcript, rereading.missing(), obsolete);
      timeline.hide(this.#transcript, abandoned(progress.branches));
      for (const [id, offset] of hasGaps ? rereading.offsets : [])
        timeline.origins.move(id, { transcript: this.#transcript, offset });
      progress.reader = READER_VERSION;
      progress.hasGaps = undefined;
    });
  }

  /** For a copy of a conversation whose rows are here already. */
  skipToEnd(): void {
    using file = this.#open();
    if (!file) return;
    const { bytes, reader } = file;
    this.#commit((progress) =>
      Object.assign(progress, nothingRead(bytes, bytes.size), {
        start: 0,
        turn: 'finished',
        hasLiveIds: reader.hasLiveIds,
      }),
    );
  }

  /** Before a run: forgets how the transcript stands, so that what is found later is the run's. */
  acknowledge(): void {
    this.#commit((progress) => {
      Object.assign(progress, {
        turn: 'finished',
        ambiguous: false,
        lastMessage: { offset: progress.end },
      });
    });
  }

  /**
   * A crash can lose the last live rows, and in an old format the file's rows cannot be matched with
   * those that were seen. So the last turn's rows are replaced by the file's. This gives the text
   * that was streaming, which is in no file.
   */
  replaceLastTurn(): RowContent[] {
    const { hasLiveIds, lastMessage } = this.progress;
    using file = hasLiveIds === false && lastMessage ? this.#open() : undefined;
    if (!file || !lastMessage || changeSince(this.progress, file)) return [];
    const { timeline } = this.#sink;
    const last = timeline.page().rows.at(-1);
    const isCutShort = last?.status === 'interrupted' && 'text' in last;
    const streamed = isCutShort ? timeline.content(last.id) : undefined;
    this.#commit((progress) => {
      if (lastMessage.rowId) timeline.withdraw({ after: lastMessage.rowId });
      const end = lastMessage.offset;
      Object.assign(progress, {
        end,
        fingerprint: fingerprint(file.bytes, end),
        lastMessage: undefined,
      });
    });
    return streamed ? [streamed] : [];
  }

  #takeNewer(fact: Found, progress: Progress): void {
    const { timeline } = this.#sink;
    switch (fact.type) {
      case 'turn':
        progress.turn = fact.state;
        return;
      case 'damaged':
        progress.ambiguousText = undefined;
        progress.ambiguous = true;
        return;
      case 'anonymous-input':
        progress.ambiguousText = progress.ambiguous ? undefined : fact.text;
        progress.ambiguous = true;
        return;
      case 'usage':
        return this.#sink.count(fact);
      case 'image':
        return storePicture(this.#sink.db, this.source.sessionId, fact);
      case 'branch':
        progress.branches.push([fact.offset, fact.at]);
        return timeline.hide(this.#transcript, abandoned(progress.branches));
      case 'row':
        if (progress.replaced === 'seeking') {
          if (!timeline.origins.isFrom(fact.row.id, this.#transcript)) return;
          progress.replaced = 'reading';
        }
        if (
          this.#isLeftOut(
            fact.row,
            this.#sink.isOwnRun(),
            progress.hasLiveIds === true || !progress.lastMessage,
          )
        )
          return;
        if (this.unfinishedTurn.isRepeatedBy(fact.row)) return;
        if (this.isLeftBehind && !this.#sink.isOwnRun() && !timeline.head(fact.row.id))
          return this.#takeStray(fact);
        this.#sink.apply(fact);
        timeline.origins.place(fact.row.id, { transcript: this.#transcript, offset: fact.at });
        if (fact.row.kind !== 'user') return;
        progress.ambiguous = false;
        progress.ambiguousText = undefined;
        progress.lastMessage &&= { offset: fact.at, rowId: fact.row.id };
        return;
      default:
        if (progress.start > 0 && !timeline.head(fact.id)) addOrphan(progress.orphans, fact);
        this.#sink.apply(fact);
    }
  }

  /** Such a row gets no origin, so no rewind or fork goes on from it. */
  #takeStray(fact: RowFact & { type: 'row' }): void {
    const text =
      'The next message and its answer were added in a terminal to an earlier version of this ' +
      'conversation. The agent here does not know of them.';
    if (fact.row.kind === 'user')
      this.#sink.apply(noticeFact(`${fact.row.id}:stray`, 'info', text));
    this.#sink.apply(fact);
  }

  /** `canMatch` says that a row that was also seen live would be known by its id. */
  #isLeftOut(row: RowContent, isOwnTurn: boolean, canMatch: boolean): boolean {
    if (this.source.isChild) return isParentsToTell(row);
    if (row.kind === 'user' || !isOwnTurn) return false;
    // Reins saw the approvals and retries of its own turn live, where they may have other ids.
    const wasSeenLive = row.status === 'declined' || (row.kind === 'notice' && row.retried);
    if (wasSeenLive && !this.#sink.timeline.head(row.id)) return true;
    // Reins tells of its own Stop, and knows better why a turn ended.
    return isStop(row) || !canMatch;
  }

  #readOlder(file: OpenTranscript): void {
    const { db, timeline } = this.#sink;
    const { start, facts } = chunkBefore(file, this.progress.start);
    this.#commit((progress) => {
      progress.start = start;
      for (const fact of facts.toReversed()) {
        if (fact.type === 'turn') progress.turn ??= fact.state;
        if (fact.type === 'branch') progress.branches.push([fact.offset, fact.at]);
        if (fact.type === 'usage') this.#sink.count(fact);
        if (fact.type === 'image') storePicture(db, this.source.sessionId, fact);
      }
      const spans = abandoned(progress.branches);
      const rows = olderRows(file, facts, progress.orphans)
        .filter(({ content }) => !this.source.isChild || !isParentsToTell(content))
        .map((row) => ({
          ...row,
          transcript: this.#transcript,
          hidden: isWithin(spans, row.offset),
        }));
      if (start === 0) progress.orphans = {};
      timeline.hasUnread = start > 0;
      timeline.prepend(rows);
    });
  }

  /** Deals with any change to what was read before, and says whether the file can be read. */
  #keepUpWith(file: OpenTranscript): boolean {
    const change = changeSince(this.progress, file);
    const { timeline } = this.#sink;
    this.isUnreadable = change === 'unreadable';
    if (change === 'unreadable') {
      tellOfUnreadable(file, timeline, this.isLeftBehind);
      return false;
    }
    retractUnreadable(file, timeline);
    if (change) this.#commit((progress) => adjustTo(change, progress, this.#readingOf(file)));
    else if (this.#progress && this.#progress.file !== file.bytes.name)
      this.#commit((progress) => (progress.file = file.bytes.name));
    // Older rows are to be had again once a file has been put back.
    if (this.progress.start > 0) timeline.hasUnread = true;
    return true;
  }

  #readingOf(file: OpenTranscript): Reading {
    const { mayBeCopy } = this.source;
    return { file, timeline: this.#sink.timeline, transcript: this.#transcript, mayBeCopy };
  }

  #commit(change: (progress: Progress) => void): void {
    const progress = structuredClone(this.progress);
    this.#sink.timeline.transaction(() => {
      change(progress);
      saveProgress(this.#sink.db, this.#transcript, progress);
    });
    this.#progress = progress;
  }

  /** With `ownReader`, what the reader learns does not disturb the reading of new lines. */
  #open(ownReader = false): OpenTranscript | undefined {
    const { path, transcripts } = this.source.locate() ?? {};
    if (!path || !transcripts) return undefined;
    const bytes = openTranscript(path, transcripts);
    const fresh = transcripts.reader(bytes.firstLine);
    if (
      this.#reading?.path !== path ||
      this.#reading.reader.hasLiveIds !== fresh.hasLiveIds ||
      !this.#progress?.end
    )
      this.#reading = { path, reader: fresh };
    return {
      name: this.source.name,
      path,
      transcripts,
      bytes,
      reader: ownReader ? transcripts.reader(bytes.firstLine) : this.#reading.reader,
      [Symbol.dispose]: bytes[Symbol.dispose],
    };
  }
}

/** A subagent's task, and that it was stopped, show in its row in the parent. */
function isParentsToTell(row: RowContent): boolean {
  return row.kind === 'user' || isStop(row);
}
