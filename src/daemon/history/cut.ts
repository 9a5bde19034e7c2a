import type { Transcripts } from '../../engines/engine.ts';
import { ReinsError } from '../../protocol/errors.ts';
import { isWhole, linesBefore, linesFrom } from './lines.ts';
import { openTranscript } from './transcript-file.ts';

/** Where a conversation ends just before the message at `offset`. Nothing if that is its first. */
export function cutBefore(
  transcripts: Transcripts,
  path: string,
  offset: number,
): string | undefined {
  using bytes = openTranscript(path, transcripts);
  const reader = transcripts.reader(bytes.firstLine);
  const earlier = () => linesBefore(bytes, offset).filter(isWhole);
  const hasEarlierMessage = earlier().some((entry) =>
    reader.read(entry, () => []).some((fact) => fact.type === 'row' && fact.row.kind === 'user'),
  );
  if (!hasEarlierMessage) return undefined;
  const [entry] = linesFrom(bytes, offset).filter(isWhole);
  const cut = entry && transcripts.cutBefore(entry, earlier());
  if (cut) return cut;
  throw new ReinsError('conflict', 'That message did not begin a turn. Choose the one that did.');
}
