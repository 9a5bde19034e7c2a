import { concat, NO_BYTES, textOf, toBase64, type Bytes } from '../../channel/bytes.ts';
import { Channel } from '../../channel/channel.ts';
import { HEADER_BYTES, readHeader, writeHeader, type Header } from '../../channel/envelope.ts';
import { identityOf, type Identity } from '../../channel/keys.ts';
import { respond, type Ciphers } from '../../channel/noise.ts';
import { encodeFrame } from '../../protocol/frames.ts';
import { PeerId } from '../../protocol/relay.ts';
import type { Device, Devices } from '../devices/devices.ts';
import type { Peer } from '../rpc/peer.ts';
import type { Peers } from '../rpc/peers.ts';
import type { Router } from '../rpc/router.ts';

/** A relay node that dies says no goodbyes. A live device speaks at least once a minute. */
const SILENT_MS = 120_000;
const MOST_VISITORS = 1000;

export interface Reception {
  identity: Identity;
  devices: Devices;
  peers: Peers;
  router: Router;
  transmit(envelope: Bytes): void;
  admit(sessionId: string): Promise<void>;
  /** A device has come or gone. */
  seen(deviceId: string): void;
}

interface Visitor {
  expiry: NodeJS.Timeout;
  channel?: Channel;
  device?: Device;
  peer?: Peer;
}

/** The channels of remote devices, by the relay's number for each connection. */
export class Visitors {
  readonly #reception: Reception;
  readonly #visitors = new Map<number, Visitor>();

  constructor(reception: Reception) {
    this.#reception = reception;
  }

  connected(): Peer[] {
    return [...this.#visitors.values()].flatMap(({ peer }) => peer ?? []);
  }

  receive(envelope: Bytes): void {
    const header = readHeader(envelope);
    if (!header) return;
    const visitor = this.#visitors.get(header.peer);
    if (header.kind === 'close') return this.#end(header.peer);
    if (header.kind === 'hello' || header.kind === 'pair') return this.#greet(header, envelope);
    if (!visitor?.channel) return this.#end(header.peer, 'close');
    visitor.expiry.refresh();
    visitor.channel.receive(envelope);
  }

  /** By default, everyone's. A device that still may shakes hands again, with its new grant. */
  cutOff(isChosen: (deviceId: string | undefined) => boolean = () => true): void {
    for (const [number, { device }] of this.#visitors) {
      if (isChosen(device?.deviceId)) this.#end(number, 'close');
    }
  }

  #greet(header: Header, envelope: Bytes): void {
    this.#end(header.peer);
    if (this.#visitors.size >= MOST_VISITORS) return this.#end(header.peer, 'close');
    const visitor = { expiry: setTimeout(() => this.#end(header.peer, 'close'), SILENT_MS) };
    this.#visitors.set(header.peer, visitor);
    this.#shakeHands(header, envelope, visitor).catch(() => this.#end(header.peer, 'close'));
  }

  async #shakeHands({ kind, peer }: Header, envelope: Bytes, visitor: Visitor): Promise<void> {
    const { identity, devices } = this.#reception;
    const party = {
      pattern: kind === 'pair' ? 'IKpsk2' : 'IK',
      prologue: envelope.subarray(0, HEADER_BYTES),
      own: identity.noise,
    } as const;
    const handshake = await respond(party, envelope.subarray(HEADER_BYTES));
    const credential = toBase64(handshake.remote);
    const [linkId = '', relayId] = textOf(handshake.payload).split(' ');
    const link = kind === 'pair' ? await devices.withLink(linkId) : undefined;
    const device = link
      ? {
          deviceId: link.deviceId,
          name: link.name,
          grant: ['join'] as const,
          joining: { credential, relayId: PeerId.parse(relayId) },
        }
      : kind === 'hello' && devices.withKey(credential);
    if (!device) return this.#end(peer, 'reject');
    visitor.device = device;

    const sharedKey = link && (await identityOf(link.linkSecret)).sharedKey;
    const { message, ...ciphers } = await handshake.finish(NO_BYTES, sharedKey);
    if (this.#visitors.get(peer) !== visitor) return;
    visitor.channel = this.#serve(ciphers, peer, visitor, device);
    this.#reception.transmit(concat(writeHeader('accept', peer), message));
  }

  #serve(ciphers: Ciphers, number: number, visitor: Visitor, device: Device): Channel {
    const reception = this.#reception;
    const channel: Channel = new Channel(ciphers, number, {
      transmit: (envelope) => reception.transmit(envelope),
      failed: () => this.#end(number, 'close'),
      frame(frame, request) {
        // A handshake's first message can be a replay. Only a sealed frame shows that anyone is there.
        if (!visitor.peer) {
          visitor.peer = reception.peers.open(device, {
            send: (event) => channel.send(encodeFrame(event), 'data'),
            admit: (sessionId) => reception.admit(sessionId),
          });
          reception.seen(device.deviceId);
        }
        void reception.router
          .answer(frame, visitor.peer)
          .then((reply) => channel.send(encodeFrame(reply), 'reply', request));
      },
    });
    return channel;
  }

  #end(number: number, farewell?: 'close' | 'reject'): void {
    const { expiry, channel, peer } = this.#visitors.get(number) ?? {};
    this.#visitors.delete(number);
    clearTimeout(expiry);
    channel?.close();
    peer?.close();
    if (peer) this.#reception.seen(peer.device.deviceId);
    if (farewell) this.#reception.transmit(writeHeader(farewell, number));
  }
}
