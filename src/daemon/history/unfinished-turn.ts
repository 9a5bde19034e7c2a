import { interruptedRow } from '../../engines/facts.ts';
import type { RowContent } from '../../protocol/rows.ts';
import type { Timeline } from '../timeline/timeline.ts';
import type { Found } from './chunks.ts';
import type { Progress } from './progress.ts';

/**
 * A program that is killed records nothing, so its last prompt would just look unanswered. This
 * keeps a notice at the end of such a transcript, until the transcript itself says more.
 */
export class UnfinishedTurn {
  readonly #timeline: Timeline;
  readonly #transcriptName: string;
  /** A turn went on after the notice, so its writer is one that Reins cannot see. */
  #hasUnseenWriter = false;

  constructor(timeline: Timeline, transcriptName: string) {
    this.#timeline = timeline;
    this.#transcriptName = transcriptName;
  }

  /** Call when no program has the transcript open. */
  report(progress: Progress): void {
    if (progress.turn !== 'begun' || this.#hasUnseenWriter || this.#isOwnTurn(progress)) return;
    const notice = { ...interruptedRow(this.#idAt(progress)), presumed: true };
    if (this.#timeline.isEmpty || this.#timeline.head(notice.id)) return;
    if (!this.isRepeatedBy(notice)) this.#timeline.put(notice);
  }

  /** Call before taking the facts that another program has added. */
  retract(progress: Progress, added: Found[]): void {
    const id = this.#idAt(progress);
    if (!this.#timeline.head(id)) return;
    this.#timeline.withdraw({ id });
    const first = added.find((fact) => fact.type === 'row')?.row;
    if (first) this.#hasUnseenWriter = first.kind !== 'user' && !isStop(first);
  }

  /** Whether this row would only say again that the last turn was cut short. */
  isRepeatedBy(row: RowContent): boolean {
    if (row.kind !== 'notice' || row.topic !== 'interrupted') return false;
    const last = this.#timeline.page().rows.at(-1);
    return last !== undefined && isStop(last);
  }

  /** Reins knows how its own turns ended, and has said so. */
  #isOwnTurn({ lastMessage }: Progress): boolean {
    if (!lastMessage?.rowId) return lastMessage !== undefined;
    const message = this.#timeline.head(lastMessage.rowId);
    return message?.kind === 'user' && message.operationId !== undefined;
  }

  #idAt({ end }: Progress): string {
    return `${this.#transcriptName}@${end}:interrupted`;
  }
}

export function isStop(row: RowContent): boolean {
  return row.kind === 'notice' && (row.topic === 'stopped' || row.topic === 'interrupted');
}
