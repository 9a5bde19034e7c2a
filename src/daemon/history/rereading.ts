import type { RowContent } from '../../protocol/rows.ts';
import type { MissingRow } from '../timeline/insert-rows.ts';
import { revise } from '../timeline/revise.ts';
import type { Timeline } from '../timeline/timeline.ts';
import type { Found } from './chunks.ts';

/**
 * Compares what today's reader finds in a transcript with the rows that are stored for it. Stored
 * rows keep their ids, their order and whatever was only seen live.
 */
export class Rereading {
  readonly #timeline: Timeline;
  readonly #isLeftOut: (row: RowContent, isOwnTurn: boolean) => boolean;
  /** Where each row of the file begins, in the file's order. */
  readonly #offsets = new Map<string, number>();
  /** Rows that are still running at this point of the file, or that are not stored at all. */
  readonly #unwritten = new Map<string, RowContent>();
  #isOwnTurn = false;
  #hasMetDamage = false;

  /** `isOwnTurn` says that the row belongs to a message that Reins sent. */
  constructor(timeline: Timeline, isLeftOut: (row: RowContent, isOwnTurn: boolean) => boolean) {
    this.#timeline = timeline;
    this.#isLeftOut = isLeftOut;
  }

  take(fact: Found): void {
    if (fact.type === 'row') this.#takeRow(fact.row, fact.at);
    if (fact.type === 'amend') this.#takeAmendment(fact.id, fact.amend);
    if (fact.type === 'withdraw') this.#offsets.delete(fact.id);
    if (fact.type === 'damaged') this.#hasMetDamage = true;
  }

  /** Where each row of the file begins. */
  get offsets(): ReadonlyMap<string, number> {
    return this.#offsets;
  }

  /** The rows that are not stored, each with the stored rows that are next to it in the file. */
  missing(): MissingRow[] {
    const missing: MissingRow[] = [];
    let after: string | undefined;
    let waiting: MissingRow[] = [];
    for (const [id, offset] of this.#offsets) {
      const content = this.#unwritten.get(id);
      if (content && !this.#timeline.head(id)) {
        const row = { content: ended(content), offset, after };
        missing.push(row);
        waiting.push(row);
        continue;
      }
      for (const row of waiting) row.before = id;
      waiting = [];
      after = id;
    }
    return missing;
  }

  /** Of the rows that an older reader took from the file, those that today's does not make. */
  obsolete(ids: string[]): string[] {
    // A row may have come from a line that can no longer be read.
    if (this.#hasMetDamage) return [];
    return ids.filter((id) => {
      if (this.#offsets.has(id)) return false;
      const head = this.#timeline.head(id);
      return !head?.decision && !(head?.kind === 'user' && head.operationId);
    });
  }

  #takeRow(row: RowContent, offset: number): void {
    if (row.kind === 'user') {
      const stored = this.#timeline.head(row.id);
      this.#isOwnTurn = stored?.kind === 'user' && stored.operationId !== undefined;
    }
    if (this.#isLeftOut(row, this.#isOwnTurn) && !this.#timeline.head(row.id)) return;
    if (!this.#offsets.has(row.id)) this.#offsets.set(row.id, offset);
    const earlier = this.#unwritten.get(row.id);
    this.#write(earlier ? revise(earlier, row) : row);
  }

  #takeAmendment(id: string, amend: (row: RowContent) => RowContent): void {
    const earlier = this.#unwritten.get(id);
    if (earlier) this.#write(revise(earlier, amend(earlier)));
    else if (this.#offsets.has(id)) this.#timeline.amend(id, amend);
  }

  #write(row: RowContent): void {
    if (row.status === 'running' || !this.#timeline.head(row.id)) {
      this.#unwritten.set(row.id, row);
      return;
    }
    this.#unwritten.delete(row.id);
    this.#timeline.amend(row.id, (stored) => withFieldsOf(stored, row));
  }
}

/** A stored row may have fields that only the live run reported. */
function withFieldsOf(stored: RowContent, fromFile: RowContent): RowContent {
  if (stored.kind !== fromFile.kind) return fromFile;
  const known = Object.entries(fromFile).filter(([, value]) => value !== undefined);
  return { ...stored, ...Object.fromEntries(known) };
}

function ended(row: RowContent): RowContent {
  return row.status === 'running' ? { ...row, status: 'interrupted', presumed: true } : row;
}
