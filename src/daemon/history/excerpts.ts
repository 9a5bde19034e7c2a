/** Finds the stretches of transcripts that hold what a timeline shows up to some row. */
import type { Entry, Transcripts } from '../../engines/engine.ts';
import { ReinsError } from '../../protocol/errors.ts';
import type { RowContent } from '../../protocol/rows.ts';
import type { Timeline } from '../timeline/timeline.ts';
import { isWhole, linesBefore, linesFrom } from './lines.ts';
import { openTranscript, type TranscriptFile } from './transcript-file.ts';

/** An engine's conversation from its start, up to a cut or else whole. */
export interface Excerpt {
  engineSessionId: string;
  cut?: string;
}

export class Excerpts {
  readonly #timeline: Timeline;
  readonly #transcripts: Transcripts;
  readonly #pathOf: (engineSessionId: string) => string | undefined;

  constructor(
    timeline: Timeline,
    transcripts: Transcripts,
    pathOf: (engineSessionId: string) => string | undefined,
  ) {
    this.#timeline = timeline;
    this.#transcripts = transcripts;
    this.#pathOf = pathOf;
  }

  /** What the transcript of a message holds before it. Nothing if it begins that transcript. */
  before(rowId: string): Excerpt | undefined {
    const { name, offset } = this.#timeline.origins.sourceOf(rowId) ?? notInTranscript();
    using file = this.#open(name);
    const [entry] = linesFrom(file, offset).filter(isWhole);
    // An engine can merge two messages into one record, and the cut would take both.
    const first = entry && this.#rowsOf(file, entry).find(({ kind }) => kind === 'user');
    if (!entry || !first) notInTranscript();
    if (first.id !== rowId) beganNoTurn();
    const earlier = linesBefore(file, offset).filter(isWhole);
    if (!earlier.some((line) => this.#rowsOf(file, line).some(isKnownToAgent))) return undefined;
    return { engineSessionId: name, cut: this.#cutBefore(file, entry) ?? beganNoTurn() };
  }

  /**
   * What is on screen before a position, back to the last `/clear`: its last message's transcript,
   * to the end of that message's turn. By default the position is the end.
   */
  shownBefore(position?: number): Excerpt | undefined {
    const source = this.#timeline.origins.lastMessageBefore(position);
    if (!source) return undefined;
    using file = this.#open(source.name);
    for (const entry of linesFrom(file, source.offset).filter(isWhole).drop(1)) {
      const cut = this.#messageIn(file, entry) && this.#cutBefore(file, entry);
      if (cut) return { engineSessionId: source.name, cut };
    }
    return { engineSessionId: source.name };
  }

  /** An excerpt, behind those that hold the messages on screen before its own first one. */
  withEarlier(last: Excerpt): Excerpt[] {
    const excerpts = [last];
    let position = this.#firstPosition(last);
    while (position !== undefined) {
      const earlier = this.shownBefore(position);
      const start = earlier && this.#firstPosition(earlier);
      // Where only a message's record is damaged, this finds the same stretch a second time.
      if (!earlier || start === undefined || start >= position) break;
      excerpts.unshift(earlier);
      position = start;
    }
    return excerpts;
  }

  /** Writes a new conversation that holds these excerpts in order, and gives its id. */
  join(excerpts: Excerpt[]): string | undefined {
    using opened = new DisposableStack();
    return this.#transcripts.join?.(
      excerpts.map(({ engineSessionId, cut }) => {
        const file = opened.use(this.#open(engineSessionId));
        return { firstLine: file.firstLine, lines: linesFrom(file, 0).filter(isWhole), cut };
      }),
    );
  }

  /** Where the timeline has the first message of a conversation. */
  #firstPosition({ engineSessionId }: Excerpt): number | undefined {
    using file = this.#open(engineSessionId);
    for (const entry of linesFrom(file, 0).filter(isWhole)) {
      const message = this.#messageIn(file, entry);
      if (message) return this.#timeline.shown(message.id)?.position;
    }
    return undefined;
  }

  #cutBefore(file: TranscriptFile, message: Entry): string | undefined {
    return this.#transcripts.cutBefore(message, linesBefore(file, message.offset).filter(isWhole));
  }

  #messageIn(file: TranscriptFile, entry: Entry): RowContent | undefined {
    return this.#rowsOf(file, entry).find(({ kind }) => kind === 'user');
  }

  #rowsOf(file: TranscriptFile, entry: Entry): RowContent[] {
    const facts = this.#transcripts.reader(file.firstLine).read(entry, () => []);
    return facts.filter((fact) => fact.type === 'row').map(({ row }) => row);
  }

  #open(engineSessionId: string): TranscriptFile {
    return openTranscript(this.#pathOf(engineSessionId) ?? notInTranscript(), this.#transcripts);
  }
}

/** A transcript can begin with the summary of a compaction, and no message before it. */
function isKnownToAgent(row: RowContent): boolean {
  return row.kind !== 'notice' || row.topic === 'compacted';
}

function notInTranscript(): never {
  throw new ReinsError(
    'not-found',
    "The agent's transcript does not hold that message. Choose another.",
  );
}

function beganNoTurn(): never {
  throw new ReinsError('conflict', 'That message did not begin a turn. Choose the one that did.');
}
