import type { Phase } from '../../engines/engine.ts';
import { mayBeInRepository } from '../git/repository.ts';
import type { Conversation } from './conversation.ts';

/** Takes a run's checkpoints: before each turn can change anything, and when it is over. */
export class TurnMarks {
  readonly #conversation: Conversation;
  readonly #taken: () => void;
  readonly #isRepository: boolean;
  #marked: string | undefined;
  #taking: Promise<void> | undefined;
  #phase: Phase = 'busy';

  constructor(conversation: Conversation, taken: () => void) {
    this.#conversation = conversation;
    this.#taken = taken;
    this.#isRepository = mayBeInRepository(conversation.record.cwd);
  }

  /** Whether this message may begin a turn now. If not, `taken` is called once it may. */
  isReadyFor(operationId: string): boolean {
    if (this.#isRepository && !this.#taking && this.#marked !== operationId) {
      this.#marked = operationId;
      this.#mark({ rowId: operationId });
    }
    return !this.#taking;
  }

  /** While only background work runs, perhaps for hours, what changes is the person's doing. */
  follow(phase: Phase): void {
    if (phase === this.#phase || phase === 'busy' || !this.#isRepository) return;
    const before = this.#phase;
    this.#phase = phase;
    if (this.#taking) return;
    if (phase === 'background') this.#mark();
    else if (phase === 'turn' && before === 'background') this.#mark({ rowId: null });
  }

  async settled(): Promise<void> {
    await this.#taking;
  }

  #mark(next?: { rowId: string | null }): void {
    const { stores, record } = this.#conversation;
    this.#taking = stores.checkpoints.mark(record, next).then(() => {
      this.#taking = undefined;
      this.#taken();
    });
  }
}
