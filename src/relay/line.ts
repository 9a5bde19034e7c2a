import type { WebSocket } from 'ws';
import type { FromRelay, Refusal } from '../protocol/relay.ts';

/** Past a rate a peer is read more slowly. One that leaves too much unread, or is silent, is cut. */
export const allowances = {
  stranger: { framesPerSecond: 10, bytesPerSecond: 1e5, unreadBytes: 1e5, silentMs: 10_000 },
  // A browser wakes a hidden page's timers once a minute.
  device: { framesPerSecond: 2000, bytesPerSecond: 8e6, unreadBytes: 2e6, silentMs: 90_000 },
  computer: { framesPerSecond: 20_000, bytesPerSecond: 64e6, unreadBytes: 16e6, silentMs: 30_000 },
};

/** One peer's socket, held to its allowance. */
export class Line {
  allowance = allowances.stranger;
  readonly #socket: WebSocket;
  #second = { start: Date.now(), frames: 0, bytes: 0 };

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
    const now = Date.now();
    if (now - this.#second.start >= 1000) this.#second = { start: now, frames: 0, bytes: 0 };
    const second = this.#second;
    second.frames += 1;
    second.bytes += bytes;
    const { framesPerSecond, bytesPerSecond } = this.allowance;
    if (
      (second.frames <= framesPerSecond && second.bytes <= bytesPerSecond) ||
      this.#socket.isPaused
    )
      return;
    this.#socket.pause();
    setTimeout(() => this.#socket.resume(), second.start + 1000 - now).unref();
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
    if (Date.now() - this.#second.start > this.allowance.silentMs) this.#socket.terminate();
  }
}
