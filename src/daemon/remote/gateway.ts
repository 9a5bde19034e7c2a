import { randomBytes, toBase64 } from '../../channel/bytes.ts';
import { identityOf, type Identity } from '../../channel/keys.ts';
import { pairingLink } from '../../channel/links.ts';
import { log } from '../../platform/log.ts';
import type { Invitation } from '../../protocol/devices.ts';
import type { Devices, Stored } from '../devices/devices.ts';
import type { Peers } from '../rpc/peers.ts';
import type { Router } from '../rpc/router.ts';
import { OpenSessions } from './open-sessions.ts';
import type { Uplink } from './uplink.ts';
import { Visitors } from './visitors.ts';

const LONGEST_TIMER_MS = 86_400_000;
const CLAIM_AGAIN_MS = 5000;

/** Where this computer is to be found. */
export interface Place {
  relay: string;
  /** This computer's keys at that relay. */
  secret: string;
  app?: string;
  ownPort?: number;
}

export interface Inside {
  devices: Devices;
  peers: Peers;
  router(): Router;
}

/** Remote access while it is on: who is let in, and what the relay is told of that. */
export class Gateway {
  readonly uplink: Uplink;
  readonly identity: Identity;
  readonly visitors: Visitors;
  readonly #place: Place;
  readonly #inside: Inside;
  readonly #stopListening: (() => void)[];
  #timer: NodeJS.Timeout | undefined;

  constructor(place: Place, identity: Identity, uplink: Uplink, inside: Inside) {
    const { devices, peers } = inside;
    [this.#place, this.identity, this.uplink, this.#inside] = [place, identity, uplink, inside];
    const open = new OpenSessions(uplink, place.secret, () =>
      this.visitors.connected().flatMap((peer) => peer.openSessions()),
    );
    this.visitors = new Visitors({
      identity,
      devices,
      peers,
      router: inside.router(),
      transmit: (envelope) => uplink.send(envelope),
      admit: (sessionId) => open.admit(sessionId),
      seen: (deviceId) => this.#seen(deviceId),
    });
    uplink.onEnvelope = (envelope) => this.visitors.receive(envelope);
    const followUplink = (): void => {
      this.visitors.cutOff();
      peers.tell('host', { method: 'remote.changed', params: {} });
      if (uplink.status.get().state !== 'online') return;
      void this.update();
      void open.claim({ afresh: true });
    };
    this.#stopListening = [
      uplink.status.subscribe(followUplink),
      peers.leaseChanges.subscribe(() => void open.claim()),
    ];
    followUplink();
  }

  /** The link takes its place in the plan at once, so that it cannot fail for that later. */
  async invite(guest: Pick<Stored, 'role' | 'sessionId'>, lastsMs: number): Promise<Invitation> {
    const { devices } = this.#inside;
    const { relay, app = relay } = this.#place;
    const [secret, expires] = [toBase64(randomBytes()), Date.now() + lastsMs];
    const relayId = (await identityOf(secret)).id;
    const deviceId = devices.addLink({ ...guest, expires, relayId }, secret);
    try {
      await this.#claim(guest.sessionId ? 'guests' : 'devices');
    } catch (error) {
      devices.remove(deviceId);
      throw error;
    } finally {
      void this.update();
    }
    const route = {
      relay,
      computer: this.identity.id,
      key: toBase64(this.identity.noise.publicKey),
      secret,
    };
    return { link: pairingLink(app, route), deviceId, expires };
  }

  /** Call after any change to the devices. It cuts off whoever is no longer one, and never rejects. */
  async update(): Promise<void> {
    this.#inside.devices.removeStaleSecrets();
    const all = this.#inside.devices.all();
    this.visitors.cutOff(
      (deviceId) => !!deviceId && !all.some((device) => device.deviceId === deviceId),
    );
    this.#inside.peers.tell('host', { method: 'remote.changed', params: {} });
    const untilExpiry = Math.min(
      LONGEST_TIMER_MS,
      ...all.map(({ expires }) => (expires ?? Infinity) - Date.now() + 1),
    );
    this.#updateIn(untilExpiry);
    const claims = await Promise.allSettled([this.#claim('devices'), this.#claim('guests')]);
    if (
      claims.some(({ status }) => status === 'rejected') &&
      this.uplink.status.get().state === 'online'
    ) {
      this.#updateIn(Math.min(untilExpiry, CLAIM_AGAIN_MS));
    }
  }

  close(): void {
    this.visitors.cutOff();
    for (const stop of this.#stopListening) stop();
    clearTimeout(this.#timer);
    this.uplink.close();
  }

  #updateIn(ms: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => void this.update(), ms).unref();
  }

  #claim(kind: 'devices' | 'guests'): Promise<unknown> {
    const ofKind = this.#inside.devices
      .all()
      .filter(({ role }) => (role === 'device') === (kind === 'devices'));
    return this.uplink.ask({ for: kind, names: ofKind.map(({ relayId }) => relayId) });
  }

  #seen(deviceId: string): void {
    try {
      this.#inside.devices.noteSeen(deviceId);
    } catch (error) {
      // A full disk must not keep anyone from pressing Stop.
      log.error('The time at which a device was seen could not be stored', { deviceId, error });
    }
    this.#inside.peers.tell('host', { method: 'remote.changed', params: {} });
  }
}
