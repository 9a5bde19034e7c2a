import { randomUUID } from 'node:crypto';
import type { Bytes } from '../../channel/bytes.ts';
import type { Identity } from '../../channel/keys.ts';
import { dialRelay, type RelaySocket } from '../../channel/relay-socket.ts';
import { Store } from '../../client/store.ts';
import { ReinsError } from '../../protocol/errors.ts';
import {
  Refusal,
  type Account,
  type Ask,
  type FromRelay,
  type Welcome,
} from '../../protocol/relay.ts';

const RETRY_MS = { first: 100, longest: 5000 };

export type UplinkState =
  | { state: 'connecting' }
  | { state: 'online'; welcome: Welcome }
  | { state: 'offline'; reason: string };

/** The daemon's connection to its relay. It dials out, and keeps dialling. */
export class Uplink {
  readonly status = new Store<UplinkState>({ state: 'connecting' });
  onEnvelope: ((envelope: Bytes) => void) | undefined;
  readonly #dial: () => void;
  readonly #asked = new Map<number, PromiseWithResolvers<Account>>();
  #socket: RelaySocket | undefined;
  /** Only until it is admitted: a computer that is then removed must not let itself back in. */
  #invite: string | undefined;
  #lastAsk = 0;
  #retryMs = RETRY_MS.first;
  #timer: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(url: string, identity: Identity, invite?: string) {
    const instance = randomUUID();
    this.#invite = invite;
    this.#dial = () =>
      dialRelay(
        url,
        { identity, as: { role: 'computer', instance, invite: this.#invite } },
        {
          opened: (socket) => this.#opened(socket),
          message: (message) => this.#answered(message),
          envelope: (envelope) => this.onEnvelope?.(envelope),
          closed: (error) => this.#lost(error),
        },
      );
    this.#dial();
  }

  send(envelope: Bytes): void {
    this.#socket?.send(envelope);
  }

  ask(ask: Ask): Promise<Account> {
    if (!this.#socket)
      return Promise.reject(
        new ReinsError('offline', 'The relay cannot be reached just now. See `reins remote`.'),
      );
    const answer = Promise.withResolvers<Account>();
    this.#asked.set(++this.#lastAsk, answer);
    this.#socket.send({ type: 'ask', n: this.#lastAsk, ask });
    return answer.promise;
  }

  close(): void {
    this.#closed = true;
    clearTimeout(this.#timer);
    this.#socket?.close();
    this.#lost(new Error('Remote access was switched off.'));
  }

  #opened(socket: RelaySocket): void {
    if (this.#closed) return socket.close();
    [this.#socket, this.#retryMs, this.#invite] = [socket, RETRY_MS.first, undefined];
    this.status.set({ state: 'online', welcome: socket.welcome });
  }

  #answered(message: FromRelay): void {
    if (message.type !== 'answer' && message.type !== 'denied') return;
    const asked = this.#asked.get(message.n);
    this.#asked.delete(message.n);
    if (message.type === 'answer') return asked?.resolve(message.account);
    const { code, message: text } = message.reason;
    asked?.reject(
      new ReinsError(
        code === 'limit' ? 'quota' : code === 'stranger' ? 'not-found' : 'offline',
        text,
      ),
    );
  }

  #lost(error: Error): void {
    this.#socket = undefined;
    for (const { reject } of this.#asked.values()) reject(new ReinsError('offline', error.message));
    this.#asked.clear();
    this.status.set({ state: 'offline', reason: error.message });
    // Dialling again would only evict the winner, which would then do the same.
    if (this.#closed || (error instanceof Refusal && error.reason.code === 'superseded')) return;
    // Spread out, so that a relay that restarts is not met by everyone at once.
    this.#timer = setTimeout(this.#dial, this.#retryMs * (0.5 + Math.random() / 2));
    this.#retryMs = Math.min(this.#retryMs * 2, RETRY_MS.longest);
  }
}
