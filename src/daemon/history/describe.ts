/** What the list of sessions needs of a transcript, read from its two ends only. */
import type { Description, Transcripts } from '../../engines/engine.ts';
import { log } from '../../platform/log.ts';
import { isWhole, linesBefore, linesFrom, linesNearEdges } from './lines.ts';
import { openTranscript } from './transcript-file.ts';

/** A first message that is not among these lines gives no title, and so no session. */
const MOST_FIRST_LINES = 500;
/** Records without a time, such as titles, are few. */
const MOST_LAST_LINES = 200;

interface Located {
  path: string;
  transcripts: Transcripts;
}

/** `lastRecordAt` survives copying, which the time of the file does not. */
export function describe({
  path,
  transcripts,
}: Located): (Description & { lastRecordAt: number | undefined }) | undefined {
  try {
    using bytes = openTranscript(path, transcripts);
    const description = transcripts.describe(bytes.firstLine, {
      first: linesFrom(bytes, 0).take(MOST_FIRST_LINES).filter(isWhole),
      holding: (text) => linesNearEdges(bytes, text).filter(isWhole),
    });
    if (!description) return undefined;
    const last = linesBefore(bytes, bytes.size).take(MOST_LAST_LINES).filter(isWhole);
    const lastRecordAt = last.map(({ line }) => transcripts.timeOf(line)).find(Boolean);
    return { ...description, lastRecordAt };
  } catch (error) {
    log.warn('A transcript cannot be read', { path, error });
    return undefined;
  }
}

export function hasMessageSince({ path, transcripts }: Located, since: number): boolean {
  try {
    using bytes = openTranscript(path, transcripts);
    const reader = transcripts.reader(bytes.firstLine);
    for (const entry of linesBefore(bytes, bytes.size).filter(isWhole)) {
      if ((transcripts.timeOf(entry.line) ?? Infinity) <= since) break;
      const facts = reader.read(entry, () => []);
      if (facts.some((fact) => fact.type === 'row' && fact.row.kind === 'user')) return true;
    }
  } catch (error) {
    log.warn('A transcript cannot be read', { path, error });
  }
  return false;
}
