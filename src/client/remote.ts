/** A device's way to a computer through a relay. */

import {
  concat,
  fromBase64,
  NO_BYTES,
  randomBytes,
  toBase64,
  utf8,
  type Bytes,
} from '../channel/bytes.ts';
import { Channel } from '../channel/channel.ts';
import { HEADER_BYTES, readHeader, writeHeader } from '../channel/envelope.ts';
import { hmac, identityOf, type Identity } from '../channel/keys.ts';
import { readPairingLink, type Route } from '../channel/links.ts';
import { initiate } from '../channel/noise.ts';
import { dialRelay, type RelaySocket } from '../channel/relay-socket.ts';
import type { Self } from '../protocol/devices.ts';
import { messageOf, ReinsError } from '../protocol/errors.ts';
import { OFFLINE, Refusal } from '../protocol/relay.ts';
import { Connection, type Dial, type Link } from './connection.ts';
import { withHello, type MeetDaemon } from './hello.ts';
import { until } from './store.ts';

const HANDSHAKE_MS = 10_000;
const PAIRING_MS = 30_000;
const LEAVING_MS = 3000;
/** The pause after being turned away, which seldom passes. */
const STRANGER_MS = 30_000;

export const absences = {
  offline: 'Your computer is offline.',
  reconnecting: 'Your computer is reconnecting.',
  stranger: 'This device no longer has access. It needs a new link.',
};

export type Computer = Route & Self;

/** A paired device's way to its computer. `meet` decides what to do about the daemon's version. */
export function dialComputer(route: Route, meet: MeetDaemon = () => undefined): Dial {
  return withHello(dialChannel(route), meet);
}

/**
 * While the computer is away, this waits at the relay. Nothing that a relay says is final, since
 * nothing proves it: the link only ever fails in a way that is tried again.
 */
export function dialChannel(route: Route, invitation?: Identity): Dial {
  let own: Promise<Identity> | undefined;
  let wasStranger = false;
  return async (on) => {
    if (wasStranger) await pause(STRANGER_MS, on.signal);
    const identity = await (own ??= identityOf(route.secret));
    const dialled = Promise.withResolvers<Link>();
    let socket: RelaySocket;
    let take: ((envelope: Bytes) => void) | undefined;
    let channel: Channel | undefined;
    let deadline: ReturnType<typeof setTimeout> | undefined;

    function close(): void {
      clearTimeout(deadline);
      socket?.close();
      channel?.close();
    }

    function fail(error: unknown): void {
      const isStranger = error instanceof Refusal && error.reason.code === 'stranger';
      // What came before the end still counts, such as a last reply.
      wasStranger = isStranger && !channel;
      void Promise.resolve(channel?.drained()).then(() => {
        close();
        dialled.reject(new Error(isStranger ? absences.stranger : messageOf(error)));
        on.closed();
      });
    }

    async function shakeHands(): Promise<void> {
      const { peer } = socket.welcome;
      const accepted = new Promise<Bytes>((resolve) => (take = resolve));
      deadline = setTimeout(() => fail(new Error('Your computer does not answer.')), HANDSHAKE_MS);
      const prologue = writeHeader(invitation ? 'pair' : 'hello', peer);
      const party = {
        pattern: invitation ? 'IKpsk2' : 'IK',
        prologue,
        own: identity.noise,
      } as const;
      const handshake = await initiate(
        party,
        fromBase64(route.key),
        invitation ? utf8(`${invitation.id} ${identity.id}`) : NO_BYTES,
      );
      socket.send(concat(prologue, handshake.message));
      const ciphers = await handshake
        .finish((await accepted).subarray(HEADER_BYTES), invitation?.sharedKey)
        .catch(() => Promise.reject(new Error('Whoever answered is not your computer.')));
      clearTimeout(deadline);
      const sealed = new Channel(ciphers, peer, {
        transmit: (envelope) => socket.send(envelope),
        frame: on.frame,
        progress: on.progress,
        failed: () => fail(new Error('The channel was disturbed.')),
      });
      let requests = 0;
      [channel, take] = [sealed, (envelope) => sealed.receive(envelope)];
      dialled.resolve({ send: (frame) => sealed.send(frame, 'request', ++requests), close });
    }

    dialRelay(
      route.relay,
      { identity: invitation ?? identity, as: { role: 'device', computer: route.computer } },
      {
        opened(opened) {
          socket = opened;
          if (on.signal.aborted) close();
        },
        message(message) {
          if (message.type !== 'present' && message.type !== 'absent') return;
          if (take) fail(new Error(absences.reconnecting));
          else if (message.type === 'present') shakeHands().catch(fail);
          else on.waiting(message.code === OFFLINE ? absences.offline : absences.reconnecting);
        },
        envelope(envelope) {
          const kind = readHeader(envelope)?.kind;
          if (kind === 'reject') fail(new Error(absences.stranger));
          else if (kind === 'close') fail(new Error(absences.reconnecting));
          else take?.(envelope);
        },
        closed: fail,
      },
    );
    on.signal.addEventListener('abort', close);
    return dialled.promise;
  };
}

/**
 * Spends a link, and gives what this device must keep. With the same `seed`, the same link gives the
 * same keys, so trying again after a lost reply finds the pairing made.
 */
export async function pair(
  link: string,
  name: string,
  seed = toBase64(randomBytes()),
): Promise<Computer> {
  const invited = readPairingLink(link);
  const route = {
    ...invited,
    secret: toBase64(
      await hmac(fromBase64(seed), utf8(`${invited.relay} ${invited.key} ${invited.secret}`)),
    ),
  };
  const spent = new ReinsError(
    'forbidden',
    'This link has been used, or has expired. A new one must be made on the computer.',
  );
  const invitation = await identityOf(invited.secret);
  // Spending the link ends its connection, so only the device's own can tell how that went.
  await ask(dialChannel(route, invitation), spent, (connection) =>
    connection.call('device.introduce', { name }),
  ).catch((error: unknown) => error === spent || Promise.reject(error));
  const self = await ask(dialChannel(route), spent, (connection) =>
    connection.call('device.self', {}),
  );
  return { ...route, ...self };
}

/** Has the computer forget this device, if it can be reached soon. */
export async function leave(computer: Computer): Promise<void> {
  const gone = new ReinsError('forbidden', absences.stranger);
  await Promise.allSettled([
    ask(
      dialChannel(computer),
      gone,
      (connection) => connection.call('device.leave', {}),
      LEAVING_MS,
    ),
  ]);
}

async function ask<Result>(
  dial: Dial,
  ifStranger: ReinsError,
  call: (connection: Connection) => Promise<Result>,
  patienceMs = PAIRING_MS,
): Promise<Result> {
  const connection = new Connection(dial);
  const reason = (): string | undefined => {
    const status = connection.status.get();
    return status.state === 'offline' ? status.reason : undefined;
  };
  const giveUp = (): void =>
    connection.close(new ReinsError('offline', reason() ?? absences.offline));
  const deadline = setTimeout(giveUp, patienceMs);
  void until(connection.status, () => reason() === absences.offline).then(giveUp);
  void until(connection.status, () => reason() === absences.stranger).then(() =>
    connection.close(ifStranger),
  );
  try {
    return await call(connection);
  } finally {
    clearTimeout(deadline);
    connection.close();
  }
}

function pause(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(resolve, ms);
    signal.addEventListener('abort', () => {
      clearTimeout(timer);
      reject(new Error('The link is no longer wanted.'));
    });
  });
}
