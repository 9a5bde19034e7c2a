import type { WebSocket } from 'ws';
import type { FromRelay, Refusal } from '../protocol/relay.ts';

/** Past a rate a peer is read more slowly. One that leaves too much unread, or is silent, is cut. */
export const allowances = {
  stranger: { framesPerSecond: 10, bytesPerSecond: 1e5, unreadBytes: 1e5, silentMs: 10_000 },
  // A browser wakes a hidden page's timers once a minute.
  device: { framesPerSecond: 1000, bytesPerSecond: 8e6, unreadBytes: 2e6, silentMs: 90_000 },
  computer: { framesPerSecond: 20_000, bytesPerSecond: 64e6, unreadBytes: 16e6, silentMs: 30_000 },
};

/** A peer may be this far ahead of its rate. */
const BURST_MS = 250;

/** One peer's socket, held to its allowance. */
export class Line {
  allowance = allowances.stranger;
  readonly #socket: WebSocket;
  #lastHeard = Date.now();
  /** When it would have sent all that it has, at its rate. */
  #paidUntil = 0;

  constructor(socket: WebSocket) {
    this.#socket = socket;
  }

  get isOpen(): boolean {
    return this.#socket.readyState === this.#socket.OPEN;
  }

  /** Half of what would cut it off is unread. */
  get isBehind(): boolean {
    return this.#socket.bufferedAmount > this.allowance.unreadBytes / 2;
  }

  /** Call for each frame that it sends. */
  count(bytes: number): void {
    const now = (this.#lastHeard = Date.now());
    const { framesPerSecond, bytesPerSecond } = this.allowance;
    const costMs = 1000 * Math.max(1 / framesPerSecond, bytes / bytesPerSecond);
    this.#paidUntil = Math.max(this.#paidUntil, now - BURST_MS) + costMs;
    if (this.#paidUntil <= now || this.#socket.isPaused) return;
    this.#socket.pause();
    // Frames that were already read still arrive, and count.
    queueMicrotask(() => setTimeout(() => this.#socket.resume(), this.#paidUntil - now).unref());
  }

  send(message: FromRelay | Uint8Array): void {
    if (this.#socket.bufferedAmount > this.allowance.unreadBytes) this.#socket.terminate();
    else this.#socket.send('type' in message ? JSON.stringify(message) : message);
  }

  refuse({ reason }: Refusal): void {
    this.send({ type: 'refused', reason });
    this.#socket.close();
  }

  cutIfSilent(): void {
    if (Date.now() - this.#lastHeard > this.allowance.silentMs) this.#socket.terminate();
  }
}
