import { asReinsError, ReinsError } from '../protocol/errors.ts';
import type { Message, Receipt } from '../protocol/messages.ts';
import type { Connection } from './connection.ts';
import { Store } from './store.ts';

export interface UnsentMessage {
  message: Message;
  /** Keeps the order of sending across restarts. */
  sequence: number;
  /** Why the daemon did not take it. It then waits for the person to retry or discard it. */
  error?: string;
}

/** The device's own disk. `put` resolves once the copy would survive a crash. */
export interface UnsentStorage {
  load(): Promise<UnsentMessage[]>;
  put(unsent: UnsentMessage): Promise<void>;
  remove(operationId: string): Promise<void>;
}

export type Outcome = { receipt: Receipt } | { error: ReinsError };

/** Messages that have no receipt yet. A session has one of them in flight, so order holds. */
export class Unsent {
  readonly messages = new Store<readonly UnsentMessage[]>([]);
  readonly #connection: Connection;
  readonly #storage: UnsentStorage;
  readonly #lastInSession = new Map<string, Promise<Outcome>>();
  readonly #discarded = new WeakSet<UnsentMessage>();

  constructor(connection: Connection, storage: UnsentStorage) {
    this.#connection = connection;
    this.#storage = storage;
  }

  /** Sends what an earlier life of this client left behind. Call it before the first `send`. */
  async restore(): Promise<void> {
    const stored = await this.#storage.load();
    for (const unsent of stored.toSorted((a, b) => a.sequence - b.sequence)) {
      this.#show(unsent);
      if (!unsent.error) void this.#line(unsent, Promise.resolve());
    }
  }

  /** Shows the message at once, stores it, then sends it. Sending a failed one again retries it. */
  send(message: Message): Promise<Outcome> {
    const unsent = { message, sequence: (this.messages.get().at(-1)?.sequence ?? 0) + 1 };
    this.#show(unsent);
    // If this disk is full too, the daemon's is the only safe place left: send all the same.
    return this.#line(unsent, Promise.allSettled([this.#storage.put(unsent)]));
  }

  /** A message that waits behind another is not sent. One in flight may arrive all the same. */
  discard(operationId: string): Promise<void> {
    const unsent = this.messages.get().find(({ message }) => message.operationId === operationId);
    if (unsent) this.#discarded.add(unsent);
    return this.#forget(operationId);
  }

  async #forget(operationId: string): Promise<void> {
    this.messages.set(this.#without(operationId));
    await this.#storage.remove(operationId);
  }

  #line(unsent: UnsentMessage, stored: Promise<unknown>): Promise<Outcome> {
    const { sessionId } = unsent.message;
    const ready = Promise.all([stored, this.#lastInSession.get(sessionId)]);
    const outcome = ready.then(() => this.#transmit(unsent));
    this.#lastInSession.set(sessionId, outcome);
    return outcome;
  }

  /** A copy that cannot be updated or removed is harmless: the same operation runs once. */
  async #transmit(unsent: UnsentMessage): Promise<Outcome> {
    if (this.#discarded.has(unsent)) {
      return { error: new ReinsError('conflict', 'The message was discarded before it was sent.') };
    }
    try {
      const receipt = await this.#connection.call('message.send', unsent.message);
      await Promise.allSettled([this.#forget(receipt.operationId)]);
      return { receipt };
    } catch (cause) {
      const error = asReinsError(cause);
      if (this.#connection.status.get().state === 'closed') return { error };
      const failed = { ...unsent, error: error.message };
      this.#show(failed);
      await Promise.allSettled([this.#storage.put(failed)]);
      return { error };
    }
  }

  #show(unsent: UnsentMessage): void {
    const others = this.#without(unsent.message.operationId);
    this.messages.set([...others, unsent].toSorted((a, b) => a.sequence - b.sequence));
  }

  #without(operationId: string): UnsentMessage[] {
    return this.messages.get().filter(({ message }) => message.operationId !== operationId);
  }
}
