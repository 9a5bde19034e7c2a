import { limits } from '../protocol/limits.ts';
import { concat, NO_BYTES, textOf, utf8, type Bytes } from './bytes.ts';
import { HEADER_BYTES, readHeader, writeHeader, type Kind } from './envelope.ts';
import type { Ciphers } from './noise.ts';

const CHUNK_BYTES = 16 * 1024;
/** The receiver says so each time it has taken this much. */
const CREDIT_BYTES = 32 * 1024;
/** A peer this far behind is cut off. */
const MOST_WAITING_BYTES = limits.frameBytes + 16 * 1024 * 1024;

/** The first byte of a chunk: its lane, plus one of these or neither. */
const [LAST, CREDIT] = [2, 4];

interface Outgoing {
  kind: Kind;
  request: number;
  unsent: Bytes;
}

/** Frames keep their order within a lane. `window` is how much may be on its way before it waits. */
interface Lane {
  window: number;
  outgoing: Outgoing[];
  incoming: Bytes[];
  incomingBytes: number;
}

export interface ChannelEnds {
  transmit(envelope: Bytes): void;
  frame(frame: string, request: number): void;
  /** A long frame is getting through, one way or the other. */
  progress?(): void;
  failed(): void;
}

/**
 * Sealed frames, after a handshake. A long request or reply takes a lane of its own, of which little
 * is ever on its way, so that it delays nothing else. Any gap, repeat or edit ends the channel.
 */
export class Channel {
  readonly #ciphers: Ciphers;
  readonly #peer: number;
  readonly #ends: ChannelEnds;
  readonly #lanes = [lane(16 * CREDIT_BYTES), lane(3 * CREDIT_BYTES)] as const;
  #sent = Promise.resolve();
  #received = Promise.resolve();
  #waitingBytes = 0;
  #bytesOnTheWay = 0;
  #bytesToCredit = 0;
  #closed = false;

  constructor(ciphers: Ciphers, peer: number, ends: ChannelEnds) {
    this.#ciphers = ciphers;
    this.#peer = peer;
    this.#ends = ends;
  }

  /** Events are `data`, and are never overtaken. */
  send(frame: string, kind: 'data' | 'request' | 'reply', request = 0): void {
    const unsent = utf8(frame);
    const isBulk = kind !== 'data' && unsent.length > CHUNK_BYTES;
    this.#lanes[isBulk ? 1 : 0].outgoing.push({ kind, request, unsent });
    this.#waitingBytes += unsent.length;
    if (this.#waitingBytes > MOST_WAITING_BYTES) this.#fail();
    else this.#pump();
  }

  receive(envelope: Bytes): void {
    this.#received = this.#received
      .then(async () => {
        if (this.#closed) return;
        const [header, sealed] = [
          envelope.subarray(0, HEADER_BYTES),
          envelope.subarray(HEADER_BYTES),
        ];
        const chunk = await this.#ciphers.receiving.apply('decrypt', header, sealed);
        if (!this.#closed) this.#take(chunk, readHeader(header)?.request ?? 0);
      })
      .catch(() => this.#fail());
  }

  /** Resolves once all that was received so far has been handed on. */
  drained(): Promise<void> {
    return this.#received;
  }

  close(): void {
    this.#closed = true;
  }

  #pump(): void {
    for (const [index, { window, outgoing }] of this.#lanes.entries()) {
      for (let next = outgoing[0]; next && this.#bytesOnTheWay < window; next = outgoing[0]) {
        const piece = next.unsent.subarray(0, CHUNK_BYTES);
        next.unsent = next.unsent.subarray(CHUNK_BYTES);
        this.#waitingBytes -= piece.length;
        this.#bytesOnTheWay += piece.length;
        if (next.unsent.length > 0) this.#seal(index, piece);
        else this.#seal(index + LAST, piece, outgoing.shift());
      }
    }
  }

  #seal(flags: number, piece: Bytes, ending?: Outgoing): void {
    const header = writeHeader(ending?.kind ?? 'data', this.#peer, ending?.request);
    const sealed = this.#ciphers.sending.apply(
      'encrypt',
      header,
      concat(Uint8Array.of(flags), piece),
    );
    this.#sent = Promise.all([sealed, this.#sent])
      .then(([body]) => (this.#closed ? undefined : this.#ends.transmit(concat(header, body))))
      .catch(() => this.#fail());
  }

  #take(chunk: Bytes, request: number): void {
    const [flags = 0] = chunk;
    if (flags & CREDIT) {
      this.#bytesOnTheWay = Math.max(0, this.#bytesOnTheWay - CREDIT_BYTES);
      if (this.#waitingBytes > 0) this.#ends.progress?.();
      return this.#pump();
    }
    const held = this.#lanes[flags & 1 ? 1 : 0];
    const piece = chunk.subarray(1);
    held.incoming.push(piece);
    held.incomingBytes += piece.length;
    // Only a last chunk may be short, which bounds their number too.
    const isShort = !(flags & LAST) && piece.length < CHUNK_BYTES;
    if (isShort || held.incomingBytes > limits.frameBytes) return this.#fail();
    for (
      this.#bytesToCredit += piece.length;
      this.#bytesToCredit >= CREDIT_BYTES;
      this.#bytesToCredit -= CREDIT_BYTES
    ) {
      this.#seal(CREDIT, NO_BYTES);
    }
    if (!(flags & LAST)) return this.#ends.progress?.();
    held.incomingBytes = 0;
    this.#ends.frame(textOf(concat(...held.incoming.splice(0))), request);
  }

  #fail(): void {
    if (this.#closed) return;
    this.close();
    this.#ends.failed();
  }
}

function lane(window: number): Lane {
  return { window, outgoing: [], incoming: [], incomingBytes: 0 };
}
