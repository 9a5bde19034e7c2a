import type { Bytes } from './bytes.ts';

/**
 * - `hello`, `pair`, `accept`: the handshake, as a paired device or with a link.
 * - `request`, `reply`: the last chunk of one. `data` is any other sealed chunk.
 * - `close`, `reject`: the channel is over; the computer does not know this device or link.
 */
const KINDS = ['hello', 'pair', 'accept', 'data', 'request', 'reply', 'close', 'reject'] as const;
export type Kind = (typeof KINDS)[number];

export const HEADER_BYTES = 11;

/** All that a relay reads. It is the same both ways, and is the sealed part's associated data. */
export interface Header {
  kind: Kind;
  /** The relay's number for the device's connection, in 48 bits. */
  peer: number;
  request: number;
}

export function writeHeader(kind: Kind, peer: number, request = 0): Bytes {
  const view = new DataView(new ArrayBuffer(HEADER_BYTES));
  view.setUint8(0, KINDS.indexOf(kind));
  view.setUint16(1, peer / 2 ** 32);
  view.setUint32(3, peer);
  view.setUint32(7, request);
  return new Uint8Array(view.buffer);
}

export function readHeader(envelope: Uint8Array): Header | undefined {
  if (envelope.length < HEADER_BYTES) return undefined;
  const view = new DataView(envelope.buffer, envelope.byteOffset, HEADER_BYTES);
  const kind = KINDS[view.getUint8(0)];
  return (
    kind && {
      kind,
      peer: view.getUint16(1) * 2 ** 32 + view.getUint32(3),
      request: view.getUint32(7),
    }
  );
}
