/** What follows when a transcript is no longer the file that was read. No row is lost to damage. */
import type { Transcripts } from '../../engines/engine.ts';
import type { Timeline } from '../timeline/timeline.ts';
import { chunkBefore, type Readable } from './chunks.ts';
import { lineStart } from './lines.ts';
import { fingerprint, type Progress } from './progress.ts';
import type { TranscriptFile } from './transcript-file.ts';

export interface OpenTranscript extends Readable, Disposable {
  path: string;
  bytes: TranscriptFile;
  transcripts: Transcripts;
}

/**
 * - `unreadable`: it is empty, or has lost the line that tells its format. It may be put back.
 * - `converted`: the engine has rewritten it in a newer format, with other ids.
 * - `reverted`: the engine has dropped the last turns, and goes on in a new file.
 * - `miscounted`: Reins 0.1.0 read it, and took the wrong bytes from the files that it continues.
 * - `replaced`: anything else, such as being cut short.
 */
type FileChange = 'unreadable' | 'converted' | 'reverted' | 'miscounted' | 'replaced';

/** Nothing if the file has only grown. */
export function changeSince(progress: Progress, file: OpenTranscript): FileChange | undefined {
  const { bytes, reader, transcripts } = file;
  const endsAt = (end: number): boolean =>
    end <= bytes.size && fingerprint(bytes, end) === progress.fingerprint;
  if (progress.end === 0) return undefined;
  if (bytes.size === 0 || (progress.hasLiveIds && !reader.hasLiveIds)) return 'unreadable';
  if (endsAt(progress.end)) return undefined;
  if (progress.hasLiveIds === false && reader.hasLiveIds) return 'converted';
  if (progress.file === undefined)
    return endsAt(progress.end + uncounted(bytes)) ? 'miscounted' : 'replaced';
  return transcripts.supersedes?.(bytes.name, progress.file) ? 'reverted' : 'replaced';
}

export interface Reading {
  file: OpenTranscript;
  timeline: Timeline;
  transcript: number;
  /** It may begin with a copy of rows that came from an earlier transcript. */
  mayBeCopy: boolean;
}

/** Changes `progress` and the timeline so that reading can go on. */
export function adjustTo(
  change: Exclude<FileChange, 'unreadable'>,
  progress: Progress,
  reading: Reading,
): void {
  const adjust = { converted, reverted, miscounted, replaced }[change];
  adjust(progress, reading);
  progress.start = Math.min(progress.start, progress.end);
  progress.fingerprint = fingerprint(reading.file.bytes, progress.end);
  progress.file = reading.file.bytes.name;
}

/** A transcript `isLeftBehind` once a rewind or `/clear` has made the session go on in another. */
export function tellOfUnreadable(
  { name, path }: OpenTranscript,
  timeline: Timeline,
  isLeftBehind: boolean,
): void {
  const text = isLeftBehind
    ? `An earlier transcript of this session, ${path}, is empty or damaged. Its messages are kept ` +
      'here, but you cannot rewind to them until you put the file back from a backup.'
    : `The agent's transcript, ${path}, is empty or damaged. The messages here are kept, but the ` +
      'agent cannot go on from them. Put the file back from a backup, or send /clear.';
  timeline.put({ id: unreadableId(name), kind: 'notice', status: 'done', topic: 'error', text });
}

/** Takes back what `tellOfUnreadable` said, if it said anything. */
export function retractUnreadable({ name }: OpenTranscript, timeline: Timeline): void {
  const id = unreadableId(name);
  if (timeline.head(id)) timeline.withdraw({ id });
}

function unreadableId(name: string): string {
  return `${name}:unreadable`;
}

/** Call once a replaced file has been read to its end. Says so if it has lost anything. */
export function tellOfLosses(progress: Progress, { file, timeline, transcript }: Reading): void {
  const lost = timeline.origins.lastUnplaced(transcript);
  const hasLosses = lost !== undefined || progress.replaced === 'seeking';
  progress.replaced = undefined;
  if (!hasLosses) return;
  const text =
    `The agent's transcript, ${file.path}, was cut short or changed outside Reins. The messages ` +
    'here are kept, but the agent may no longer know all of them.';
  const id = `${file.name}:lost:${lost ?? ''}`;
  timeline.put({ id, kind: 'notice', status: 'done', topic: 'error', text });
}

function converted(progress: Progress, { timeline, transcript }: Reading): void {
  timeline.withdraw({ transcript, offset: 0 });
  progress.end = 0;
  progress.branches = [];
}

/** The dropped turns are hidden like those of a rewind, wherever their rows came from. */
function reverted(progress: Progress, { file, timeline }: Reading): void {
  const kept = Math.min(file.bytes.inherited, progress.end);
  const lastKept = lastMessageBefore(file, kept);
  const keepsNothingRead = lastKept !== undefined && !timeline.head(lastKept);
  const from = keepsNothingRead
    ? Number.MIN_SAFE_INTEGER
    : timeline.origins.firstMessageAfter(lastKept);
  if (from !== undefined) timeline.markRewound(timeline.counters.generation + 1, from);
  progress.end = kept;
  progress.branches = progress.branches.filter(([, at]) => at < kept);
}

/** The file's own rows move to their true offsets. Reading it again brings those that it lacks. */
function miscounted(progress: Progress, { file, timeline, transcript, mayBeCopy }: Reading): void {
  const { fromBase } = file.bytes;
  const distance = uncounted(file.bytes);
  timeline.origins.shift({ transcript, offset: fromBase }, distance);
  progress.end += distance;
  for (const [id, offsets] of Object.entries(progress.orphans))
    progress.orphans[id] = offsets.map((offset) => offset + distance);
  if (progress.start >= fromBase) progress.start += distance;
  else if (!mayBeCopy) Object.assign(progress, { start: 0, orphans: {}, hasGaps: true });
  timeline.hasUnread &&= !progress.hasGaps;
}

/** Its rows stay, and their ids keep them from showing twice as it is read once more. */
function replaced(progress: Progress, { file, timeline, transcript, mayBeCopy }: Reading): void {
  timeline.origins.unplace(transcript);
  progress.end = lineStart(file.bytes, Math.min(progress.start, file.bytes.size));
  progress.branches = [];
  progress.replaced = mayBeCopy ? 'seeking' : 'reading';
}

/** Reins 0.1.0 counted what a file takes from its base, but not what that one inherits. */
function uncounted({ inherited, fromBase }: TranscriptFile): number {
  return inherited - fromBase;
}

function lastMessageBefore(file: Readable, offset: number): string | undefined {
  for (let end = offset; end > 0;) {
    const { start, facts } = chunkBefore(file, end);
    const last = facts.findLast((fact) => fact.type === 'row' && fact.row.kind === 'user');
    if (last?.type === 'row') return last.row.id;
    end = start;
  }
  return undefined;
}
