import { messageOf, ReinsError } from '../protocol/errors.ts';
import {
  decodeFrame,
  SECRET_PREFIX,
  SUBPROTOCOL,
  type Event,
  type RequestId,
} from '../protocol/frames.ts';
import { limits } from '../protocol/limits.ts';
import type { Method, Params, Result } from '../protocol/methods.ts';
import { Store } from './store.ts';

const REPLY_MS = 20_000;
const HEARTBEAT_MS = 15_000;
const PROBE_MS = 2500;
const RETRY_MS = { first: 50, longest: 2000 };

/** One way to the daemon that keeps frames in order. */
export interface Link {
  send(frame: string): void;
  close(): void;
}

/** Opens a link, or rejects. Rejecting with a `ReinsError` says that trying again is no use. */
export type Dial = (on: LinkListener) => Promise<Link>;

export interface LinkListener {
  frame(this: void, frame: string): void;
  closed(): void;
  /** A long frame is getting through, so replies may be late. */
  progress(this: void): void;
  /** The dial goes on, but will take a while. */
  waiting(reason: string): void;
  /** Aborts when this link is no longer wanted. */
  signal: AbortSignal;
}

export type ConnectionState =
  | { state: 'connecting' | 'online' }
  | { state: 'offline'; reason?: string }
  | { state: 'closed'; error: ReinsError };

interface Pending {
  frame: string;
  resolve(result: never): void;
  reject(error: ReinsError): void;
  timer?: ReturnType<typeof setTimeout>;
}

/**
 * The one place that retries. A call outlives a lost link: it goes out again under the same id
 * until the daemon answers, and the daemon gives a repeated mutation its first result.
 */
export class Connection {
  readonly status = new Store<ConnectionState>({ state: 'connecting' });
  readonly #dial: Dial;
  readonly #pending = new Map<RequestId, Pending>();
  readonly #listeners = new Set<(event: Event) => void>();
  #link: Link | undefined;
  #attempt = new AbortController();
  #retryMs = RETRY_MS.first;
  /** The next attempt while offline, the next heartbeat while online. */
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(dial: Dial) {
    this.#dial = dial;
    void this.#connect();
  }

  call<M extends Method>(method: M, params: Params<M>): Promise<Result<M>> {
    return new Promise((resolve, reject) => {
      const status = this.status.get();
      if (status.state === 'closed') return reject(status.error);
      const id = crypto.randomUUID();
      const frame = JSON.stringify({ jsonrpc: '2.0', id, method, params });
      // The daemon would hang up on it, and it would go out again on every new link.
      if (isTooLarge(frame)) {
        return reject(
          new ReinsError('too-large', `A request can hold ${limits.frameBytes} bytes at most.`),
        );
      }
      const pending = { frame, resolve, reject };
      this.#pending.set(id, pending);
      this.#transmit(pending);
    });
  }

  /** For a call whose failure changes nothing, such as a hint or a heartbeat. */
  tell<M extends Method>(method: M, params: Params<M>): void {
    if (this.#link) this.call(method, params).catch(() => undefined);
  }

  onEvent(listener: (event: Event) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Runs now if online, and after every reconnect: leases and watches end with their link. */
  onOnline(listener: () => void): () => void {
    const check = (): void => {
      if (this.status.get().state === 'online') listener();
    };
    check();
    return this.status.subscribe(check);
  }

  /** After a sleep or a change of network, a link may be dead and not know it. */
  wake(): void {
    const { state } = this.status.get();
    this.#retryMs = 0;
    if (state === 'offline') this.#reconnect();
    if (state !== 'online') return;
    const { signal } = this.#attempt;
    const timer = setTimeout(() => signal.aborted || this.#reconnect(), PROBE_MS);
    const alive = (): void => clearTimeout(timer);
    this.call('daemon.status', {}).then(alive, alive);
  }

  close(error = new ReinsError('offline', 'The connection to the daemon was closed.')): void {
    this.status.set({ state: 'closed', error });
    this.#hangUp();
    for (const pending of this.#pending.values()) pending.reject(error);
    this.#pending.clear();
  }

  async #connect(): Promise<void> {
    this.#attempt = new AbortController();
    const { signal } = this.#attempt;
    const isUp = (): boolean => !signal.aborted && this.#link !== undefined;
    let link: Link;
    try {
      link = await this.#dial({
        frame: (frame) => isUp() && this.#receive(frame),
        closed: () => isUp() && this.#reconnect(),
        progress: () => isUp() && this.#pending.forEach((pending) => this.#await(pending)),
        waiting: (reason) => signal.aborted || this.status.set({ state: 'offline', reason }),
        signal,
      });
    } catch (error) {
      if (signal.aborted) return;
      return error instanceof ReinsError ? this.close(error) : this.#reconnect(messageOf(error));
    }
    if (signal.aborted) return link.close();
    this.#link = link;
    this.#retryMs = RETRY_MS.first;
    this.#beat();
    for (const pending of this.#pending.values()) this.#transmit(pending);
    this.status.set({ state: 'online' });
  }

  #reconnect(reason?: string): void {
    this.#hangUp();
    if (this.status.get().state === 'closed') return;
    this.#timer = setTimeout(() => void this.#connect(), this.#retryMs);
    this.#retryMs = Math.min(this.#retryMs * 2 || RETRY_MS.first, RETRY_MS.longest);
    this.status.set({ state: 'offline', reason });
  }

  #hangUp(): void {
    const link = this.#link;
    this.#link = undefined;
    link?.close();
    this.#attempt.abort();
    clearTimeout(this.#timer);
    for (const pending of this.#pending.values()) clearTimeout(pending.timer);
  }

  /** A link can go silent without closing. Only an unanswered call shows that. */
  #beat(): void {
    this.#timer = setTimeout(() => {
      this.tell('daemon.status', {});
      this.#beat();
    }, HEARTBEAT_MS);
  }

  #transmit(pending: Pending): void {
    if (!this.#link) return;
    this.#await(pending);
    this.#link.send(pending.frame);
  }

  #await(pending: Pending): void {
    clearTimeout(pending.timer);
    pending.timer = setTimeout(() => this.#reconnect(), REPLY_MS);
  }

  #receive(json: string): void {
    const frame = decodeFrame(json);
    if ('method' in frame) {
      for (const listener of this.#listeners) listener(frame);
      return;
    }
    const pending = this.#pending.get(frame.id);
    if (!pending) return;
    this.#pending.delete(frame.id);
    clearTimeout(pending.timer);
    if ('error' in frame)
      pending.reject(new ReinsError(frame.error.data.code, frame.error.message));
    else pending.resolve(frame.result as never);
  }
}

function isTooLarge(frame: string): boolean {
  // No UTF-16 unit takes more than three bytes, which spares measuring nearly every frame.
  return frame.length * 3 > limits.frameBytes && new Blob([frame]).size > limits.frameBytes;
}

/** Dials the daemon at `origin` directly, with the WebSocket that browsers and Node both have. */
export function dialSocket(
  origin: string,
  secret: string,
): (on: Pick<LinkListener, 'frame' | 'closed'>) => Promise<Link> {
  return (on) =>
    new Promise((resolve, reject) => {
      const url = `${origin.replace(/^http/, 'ws')}/rpc`;
      const socket = new WebSocket(url, [SUBPROTOCOL, SECRET_PREFIX + secret]);
      socket.addEventListener('open', () => resolve(socket));
      socket.addEventListener('message', ({ data }) => on.frame(String(data)));
      socket.addEventListener('error', () => reject(new Error(`Nothing answers at ${origin}.`)));
      socket.addEventListener('close', () => on.closed());
    });
}
