import { readHeader, writeHeader, type Header } from '../channel/envelope.ts';
import { OFFLINE, RECONNECTING, Refusal, relayLimits } from '../protocol/relay.ts';
import type { Bus } from './bus.ts';
import type { Line } from './line.ts';

/** For this long after a computer has gone, it is expected back. */
const RECONNECT_MS = 10_000;
/** How long another node may take to say that it has the computer. */
const KNOCK_MS = 500;
const OPEN_BRACE = 123;

export interface Presence {
  epoch: number;
  instance: string;
}

interface Device {
  id: string;
  line: Line;
  pending: Set<number>;
}

/** What the nodes of a cluster tell each other. Each node applies its own notices too. */
type Notice =
  | ({ type: 'present' } & Presence)
  | { type: 'gone'; epoch: number }
  | { type: 'knock' }
  | { type: 'dropped'; ids: string[] };

/** One computer and its devices, as far as they are on this node. It holds no envelope. */
export class Room {
  readonly #id: string;
  readonly #bus: Bus | undefined;
  readonly #unsubscribe: (() => void) | undefined;
  readonly #devices = new Map<number, Device>();
  #computer: (Presence & { line: Line }) | undefined;
  /** The computer's latest connection, on any node. */
  #epoch = 0;
  #state: 'unknown' | 'present' | typeof RECONNECTING | typeof OFFLINE = 'unknown';
  #timer: NodeJS.Timeout | undefined;

  constructor(id: string, bus: Bus | undefined, nodeStarted: number) {
    this.#id = id;
    this.#bus = bus;
    this.#unsubscribe = bus?.subscribe(id, (data) => this.#hear(data));
    // A computer has had no time to come back to a node that has just started.
    const absent = (): void => this.#absent(nodeStarted + RECONNECT_MS - Date.now());
    if (bus) this.#timer = setTimeout(absent, KNOCK_MS).unref();
    else absent();
    this.#publish({ type: 'knock' });
  }

  /** Nobody is here, and there is nothing to remember. */
  get isIdle(): boolean {
    return !this.#computer && this.#devices.size === 0 && this.#state !== RECONNECTING;
  }

  close(): void {
    clearTimeout(this.#timer);
    this.#unsubscribe?.();
  }

  /** The function that it gives is for when the line closes. */
  seatComputer(line: Line, presence: Presence): () => void {
    this.#tellAll({ type: 'present', ...presence });
    if (presence.epoch < this.#epoch)
      line.refuse(new Refusal('busy', 'A later connection came first.'));
    else this.#computer = { line, ...presence };
    return () => {
      if (this.#computer?.line !== line) return;
      this.#computer = undefined;
      this.#tellAll({ type: 'gone', epoch: presence.epoch });
    };
  }

  checkRoomFor(id: string): void {
    const { length } = [...this.#devices.values()].filter((device) => device.id === id);
    if (length >= relayLimits.connectionsPerDevice)
      throw new Refusal('busy', `A device can have ${length} connections at once.`);
  }

  seatDevice(line: Line, id: string, peer: number): () => void {
    const device = { id, line, pending: new Set<number>() };
    this.#devices.set(peer, device);
    this.#tellState(device);
    return () => {
      this.#devices.delete(peer);
      this.#toComputer(writeHeader('close', peer));
    };
  }

  fromDevice({ kind, peer, request }: Header, envelope: Uint8Array): void {
    const device = this.#devices.get(peer);
    if (!device) return;
    // The computer's line serves all its devices, so it is the sender that gives way.
    if (this.#computer?.line.isBehind)
      return device.line.refuse(new Refusal('busy', 'Your computer is not keeping up.'));
    if (kind === 'request' && device.pending.size < relayLimits.pendingRequests)
      device.pending.add(request);
    if (this.#state === 'present') this.#toComputer(envelope);
    else this.#tellState(device);
  }

  fromComputer(header: Header, envelope: Uint8Array): void {
    if (this.#devices.has(header.peer)) this.#toDevice(header, envelope);
    else this.#bus?.publish(this.#id, addressedTo('device', envelope));
  }

  /** Cuts off devices, or the computer itself with them all. */
  drop(ids: string[]): void {
    if (ids.length > 0) this.#tellAll({ type: 'dropped', ids });
  }

  /** The bus may have lost envelopes, so channels across it start again, and presence is asked anew. */
  resume(): void {
    if (!this.#computer) for (const device of this.#devices.values()) this.#tellState(device);
    this.#publish({ type: 'knock' });
    this.#apply({ type: 'knock' });
  }

  #toComputer(envelope: Uint8Array): void {
    if (this.#computer) this.#computer.line.send(envelope);
    else this.#bus?.publish(this.#id, addressedTo('computer', envelope));
  }

  #toDevice({ kind, peer, request }: Header, envelope: Uint8Array): void {
    const device = this.#devices.get(peer);
    if (kind === 'reply') device?.pending.delete(request);
    device?.line.send(envelope);
  }

  #hear(data: Uint8Array): void {
    if (data[0] === OPEN_BRACE)
      return this.#apply(JSON.parse(Buffer.from(data).toString()) as Notice);
    const envelope = data.subarray(1);
    const header = readHeader(envelope);
    if (data[0] === SIDES.device && header) this.#toDevice(header, envelope);
    else if (!this.#computer?.line.isBehind) this.#computer?.line.send(envelope);
  }

  #publish(notice: Notice): void {
    this.#bus?.publish(this.#id, Buffer.from(JSON.stringify(notice)));
  }

  #tellAll(notice: Notice): void {
    this.#publish(notice);
    this.#apply(notice);
  }

  #apply(notice: Notice): void {
    switch (notice.type) {
      case 'present':
        return this.#arrived(notice);
      case 'gone':
        if (notice.epoch < this.#epoch) return;
        this.#epoch = notice.epoch;
        return this.#absent(RECONNECT_MS);
      case 'knock': {
        if (!this.#computer) return;
        const { epoch, instance } = this.#computer;
        return this.#publish({ type: 'present', epoch, instance });
      }
      case 'dropped': {
        const isAll = notice.ids.includes(this.#id);
        const refusal = new Refusal('stranger', 'The relay no longer admits this peer.');
        if (isAll) this.#computer?.line.refuse(refusal);
        for (const { id, line } of this.#devices.values())
          if (isAll || notice.ids.includes(id)) line.refuse(refusal);
      }
    }
  }

  /** The registry gave out the epochs, so every node picks the same winner. */
  #arrived({ epoch, instance }: Presence): void {
    if (epoch < this.#epoch) return this.#apply({ type: 'knock' });
    if (epoch === this.#epoch && this.#state === 'present') return;
    const loser = this.#computer;
    [this.#epoch, this.#computer] = [epoch, undefined];
    const code = loser?.instance === instance ? 'busy' : 'superseded';
    loser?.line.refuse(new Refusal(code, "Another Reins has connected with this computer's key."));
    clearTimeout(this.#timer);
    this.#setState('present');
  }

  #absent(expectedForMs: number): void {
    clearTimeout(this.#timer);
    this.#setState(expectedForMs > 0 ? RECONNECTING : OFFLINE);
    if (expectedForMs > 0) this.#timer = setTimeout(() => this.#absent(0), expectedForMs).unref();
  }

  #setState(state: 'present' | typeof RECONNECTING | typeof OFFLINE): void {
    this.#state = state;
    for (const device of this.#devices.values()) this.#tellState(device);
  }

  #tellState({ line, pending }: Device): void {
    if (this.#state === 'present') line.send({ type: 'present' });
    else if (this.#state !== 'unknown')
      line.send({ type: 'absent', code: this.#state, requests: [...pending] });
    pending.clear();
  }
}

/** On the bus, the first byte says whom an envelope is for. */
const SIDES = { computer: 0, device: 1 };

function addressedTo(side: keyof typeof SIDES, envelope: Uint8Array): Uint8Array {
  return Buffer.concat([Uint8Array.of(SIDES[side]), envelope]);
}
