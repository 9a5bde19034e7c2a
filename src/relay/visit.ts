import { randomBytes } from 'node:crypto';
import type { WebSocket } from 'ws';
import { readHeader } from '../channel/envelope.ts';
import { isSignedBy } from '../channel/keys.ts';
import { messageOf } from '../protocol/errors.ts';
import { challengeText, Refusal, ToRelay, type Ask, type Hello } from '../protocol/relay.ts';
import { allowances, Line } from './line.ts';
import type { Registry } from './registry.ts';
import type { Log, Metrics } from './reports.ts';
import type { Room } from './room.ts';
import type { Rooms } from './rooms.ts';

const MOST_OPEN_ASKS = 100;

export interface RelayNode {
  registry: Registry;
  rooms: Rooms;
  metrics: Metrics;
  log: Log;
  servesApp: boolean;
}

interface Seat {
  id: string;
  role: Hello['as']['role'];
  room: Room;
  leave(): void;
}

/** One connection, from its challenge to its end. */
export class Visit {
  readonly line: Line;
  readonly #node: RelayNode;
  readonly #peer = randomBytes(6).readUIntBE(0, 6);
  /** Good for one hello. */
  #nonce: string | undefined = randomBytes(24).toString('base64url');
  #seat: Seat | undefined;
  #answered = Promise.resolve();
  #openAsks = 0;

  constructor(socket: WebSocket, node: RelayNode) {
    this.line = new Line(socket);
    this.#node = node;
    socket.on('message', (data: Buffer, isBinary) => {
      if (!this.line.isOpen) return;
      this.line.count(data.length);
      if (isBinary) this.#forward(data);
      else
        this.#obey(data.toString()).catch((error: unknown) =>
          this.line.refuse(this.#refusalOf(error)),
        );
    });
    socket.on('error', ({ message }) => node.log('socket-error', { message }));
    socket.on('close', () => this.#leave());
    this.line.send({ type: 'challenge', nonce: this.#nonce ?? '' });
  }

  #forward(envelope: Buffer): void {
    const [header, seat] = [readHeader(envelope), this.#seat];
    if (!header || !seat || (seat.role === 'device' && header.peer !== this.#peer)) {
      return this.line.refuse(
        this.#refusalOf(
          new Refusal('malformed', 'That envelope has no valid header, or came too early.'),
        ),
      );
    }
    this.#node.metrics.envelopes += 1;
    this.#node.metrics.bytes += envelope.length;
    if (seat.role === 'device') seat.room.fromDevice(header, envelope);
    else seat.room.fromComputer(header, envelope);
  }

  async #obey(json: string): Promise<void> {
    const message = parse(json);
    const [nonce, seat] = [this.#nonce, this.#seat];
    this.#nonce = undefined;
    if (message?.type === 'hello' && nonce) return this.#admit(message, nonce);
    if (message?.type === 'ping' && seat) return this.line.send({ type: 'pong' });
    if (message?.type !== 'ask' || seat?.role !== 'computer')
      throw new Refusal('malformed', 'That is not a message that the relay takes now.');
    if (++this.#openAsks > MOST_OPEN_ASKS) throw new Refusal('busy', 'Too many questions at once.');
    // In order, since each list replaces the last.
    this.#answered = this.#answered.then(() => this.#answer(seat, message.n, message.ask));
  }

  async #admit({ id, signature, as }: Hello, nonce: string): Promise<void> {
    const { registry, rooms, metrics, log, servesApp } = this.#node;
    if (!(await isSignedBy(id, challengeText(nonce), signature)))
      throw new Refusal('stranger', 'The signature does not prove that key.');
    const welcome = { type: 'welcome', peer: this.#peer, servesApp } as const;
    if (as.role === 'device') {
      await registry.admitDevice(id, as.computer);
      if (!this.line.isOpen) return;
      const room = rooms.of(as.computer);
      room.checkRoomFor(id);
      this.line.send(welcome);
      this.#seat = { id, role: as.role, room, leave: room.seatDevice(this.line, id, this.#peer) };
    } else {
      const { epoch, recovery } = await registry.admitComputer(id, as.invite);
      if (!this.line.isOpen) return;
      const room = rooms.of(id);
      this.line.send({ ...welcome, recovery });
      const unseat = room.seatComputer(this.line, { epoch, instance: as.instance });
      const leave = (): void => {
        unseat();
        this.#answered
          .then(() => registry.leave(id, epoch))
          .catch((error: unknown) => this.#refusalOf(error));
      };
      this.#seat = { id, role: as.role, room, leave };
    }
    this.line.allowance = allowances[as.role];
    metrics.connections[as.role] += 1;
    log('connected', { role: as.role, id: id.slice(0, 8) });
  }

  async #answer({ id, room }: Seat, n: number, ask: Ask): Promise<void> {
    try {
      const { account, dropped } = await this.#node.registry.answer(id, ask);
      this.line.send({ type: 'answer', n, account });
      (ask.for === 'removal' ? this.#node.rooms.of(ask.computer) : room).drop(dropped);
    } catch (error) {
      this.line.send({ type: 'denied', n, reason: this.#refusalOf(error).reason });
    }
    this.#openAsks -= 1;
  }

  #leave(): void {
    if (!this.#seat) return;
    const { role, id } = this.#seat;
    this.#seat.leave();
    this.#node.metrics.connections[role] -= 1;
    this.#node.log('disconnected', { role, id: id.slice(0, 8) });
  }

  /** Counts and logs it. Whatever is not a refusal is the registry failing. */
  #refusalOf(error: unknown): Refusal {
    const refusal =
      error instanceof Refusal
        ? error
        : new Refusal('busy', "The relay's database is away. It will be tried again.");
    const { code } = refusal.reason;
    const { metrics, log } = this.#node;
    metrics.refusals[code] = (metrics.refusals[code] ?? 0) + 1;
    log('refused', { code, cause: messageOf(error) });
    return refusal;
  }
}

function parse(json: string): ToRelay | undefined {
  try {
    return ToRelay.parse(JSON.parse(json));
  } catch {
    return undefined;
  }
}
