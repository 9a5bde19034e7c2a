import { mayBeInRepository } from '../git/repository.ts';
import type { Conversation } from './conversation.ts';

/** Holds each message of a run back until its turn's first checkpoint has been taken. */
export class TurnMarks {
  readonly #conversation: Conversation;
  readonly #taken: () => void;
  readonly #isRepository: boolean;
  #marked: string | undefined;
  #taking: Promise<void> | undefined;

  constructor(conversation: Conversation, taken: () => void) {
    this.#conversation = conversation;
    this.#taken = taken;
    this.#isRepository = mayBeInRepository(conversation.record.cwd);
  }

  /** Whether this message may begin a turn now. If not, `taken` is called once it may. */
  isReadyFor(operationId: string): boolean {
    if (this.#isRepository && !this.#taking && this.#marked !== operationId) {
      const { stores, record } = this.#conversation;
      this.#marked = operationId;
      this.#taking = stores.checkpoints.beginTurn(record, operationId).then(() => {
        this.#taking = undefined;
        this.#taken();
      });
    }
    return !this.#taking;
  }

  async settled(): Promise<void> {
    await this.#taking;
  }
}
