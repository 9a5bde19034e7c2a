import { randomBytes, toBase64 } from '../../channel/bytes.ts';
import { identityOf } from '../../channel/keys.ts';
import { inviteLink, readInviteLink } from '../../channel/links.ts';
import { until } from '../../client/store.ts';
import { secureUrl } from '../../protocol/addresses.ts';
import type { Notification, RemoteStatus } from '../../protocol/devices.ts';
import { messageOf, ReinsError } from '../../protocol/errors.ts';
import type { Params, Result } from '../../protocol/methods.ts';
import { pushToAll } from '../notifications/push.ts';
import type { Setting } from '../store/settings.ts';
import { Gateway, type Inside, type Place } from './gateway.ts';
import { Uplink } from './uplink.ts';

const OWN_PORT = 7440;

/** Runs a relay inside the daemon, on loopback. */
export type HostRelay = (port: number) => Promise<OwnRelay>;

interface OwnRelay {
  url: string;
  invite(): Promise<string>;
  close(): Promise<void>;
}

/** The remote-access switch. */
export class Remote {
  gateway: Gateway | undefined;
  readonly #saved: Setting;
  readonly #inside: Inside;
  readonly #hostRelay: HostRelay;
  #own: OwnRelay | undefined;
  #failure: string | undefined;
  /** One change at a time. */
  #switching: Promise<unknown> = Promise.resolve();

  constructor(saved: Setting, inside: Inside, hostRelay: HostRelay) {
    this.#saved = saved;
    this.#inside = inside;
    this.#hostRelay = hostRelay;
  }

  /** As it was left. */
  resume(): void {
    void this.#inTurn(() => this.#resume());
  }

  status(): RemoteStatus {
    const { on, relay, app, ownPort } = this.#read() ?? {};
    const uplink = this.gateway?.uplink.status.get();
    const state = !on ? 'off' : (uplink?.state ?? (this.#failure ? 'offline' : 'connecting'));
    return {
      state,
      reason: uplink?.state === 'offline' ? uplink.reason : this.#failure,
      relay,
      app,
      ownPort,
    };
  }

  /** What needs the relay asks for this. */
  async required(): Promise<Gateway> {
    await this.#switching;
    const { gateway } = this;
    if (!gateway)
      throw new ReinsError(
        'conflict',
        this.#failure ??
          'Remote access is off. Switch it on in Settings → Remote, or with `reins remote on`.',
      );
    await until(gateway.uplink.status, ({ state }) => state !== 'connecting');
    return gateway;
  }

  /** If the relay does not take it, all stays as it was. */
  switchOn(wanted: Params<'remote.on'>): Promise<Result<'remote.on'>> {
    return this.#inTurn(async () => {
      const before = this.#read();
      const { place, invite } = placeFor(wanted, before);
      const { length } = this.#inside.devices.all();
      if (length > 0 && place.secret !== before?.secret && !wanted.unpair) {
        throw new ReinsError(
          'conflict',
          `Leaving ${before?.relay} unpairs every device and guest: ${length} in all. To go ahead, add --unpair.`,
        );
      }
      await this.#stop();
      try {
        const gateway = await this.#start(place, invite, wanted.own !== undefined);
        const outcome = await until(
          gateway.uplink.status,
          (now) => now.state !== 'connecting' && now,
        );
        if (outcome.state === 'offline') throw new ReinsError('offline', outcome.reason);
        const { servesApp, recovery } = outcome.welcome;
        place.app ??= servesApp ? place.relay : undefined;
        this.#saved.write(JSON.stringify({ ...place, on: true }));
        // They know only the old relay.
        if (place.secret !== before?.secret) this.#inside.devices.removeAll();
        await gateway.update();
        return {
          ...this.status(),
          recoveryLink: recovery && !place.ownPort ? inviteLink(place.relay, recovery) : undefined,
        };
      } catch (error) {
        await this.#stop();
        await this.#resume();
        throw error;
      }
    });
  }

  switchOff(): Promise<RemoteStatus> {
    return this.#inTurn(async () => {
      const saved = this.#read();
      if (saved) this.#saved.write(JSON.stringify({ ...saved, on: false }));
      await this.#stop();
      this.#inside.peers.tell('host', { method: 'remote.changed', params: {} });
      return this.status();
    });
  }

  push(notification: Notification): void {
    const { relay } = this.status();
    if (this.gateway && relay)
      pushToAll(
        this.#inside.devices,
        { ...notification, computer: this.gateway.identity.id },
        relay,
      );
  }

  close(): Promise<void> {
    return this.#inTurn(() => this.#stop());
  }

  #read(): (Place & { on: boolean }) | undefined {
    const json = this.#saved.read();
    return json === undefined ? undefined : (JSON.parse(json) as Place & { on: boolean });
  }

  async #resume(): Promise<void> {
    const saved = this.#read();
    if (saved?.on)
      await this.#start(saved).catch((error: unknown) => (this.#failure = messageOf(error)));
  }

  async #start(place: Place, invite?: string, enrolOwn = false): Promise<Gateway> {
    this.#own = place.ownPort ? await this.#hostRelay(place.ownPort) : undefined;
    const admission =
      enrolOwn && this.#own ? readInviteLink(await this.#own.invite()).invite : invite;
    const identity = await identityOf(place.secret);
    const uplink = new Uplink(this.#own?.url ?? place.relay, identity, admission);
    this.gateway = new Gateway(place, identity, uplink, this.#inside);
    return this.gateway;
  }

  async #stop(): Promise<void> {
    this.gateway?.close();
    const own = this.#own;
    [this.gateway, this.#own, this.#failure] = [undefined, undefined, undefined];
    await own?.close();
  }

  #inTurn<Outcome>(work: () => Promise<Outcome>): Promise<Outcome> {
    const outcome = this.#switching.then(work);
    this.#switching = outcome.catch(() => undefined);
    return outcome;
  }
}

/** Each relay gets keys of its own, so that none can pass a challenge on to another. */
function placeFor(
  { link, own, app }: Params<'remote.on'>,
  before: Place | undefined,
): { place: Place; invite?: string } {
  if (link !== undefined && own)
    throw new ReinsError(
      'invalid-params',
      "Give a relay's invite link or your own tunnel's address, not both.",
    );
  const invited = link === undefined ? undefined : readInviteLink(link);
  const relay = invited?.relay ?? (own ? secureUrl(own.url).origin : before?.relay);
  if (!relay)
    throw new ReinsError(
      'invalid-params',
      "Give a relay's invite link, or with --own the address of your tunnel.",
    );
  const kept = relay === before?.relay ? before : undefined;
  const place = {
    relay,
    secret: kept?.secret ?? toBase64(randomBytes()),
    app: app === undefined ? kept?.app : secureUrl(app).origin,
    ownPort: own ? (own.port ?? kept?.ownPort ?? OWN_PORT) : invited ? undefined : kept?.ownPort,
  };
  return { place, invite: invited?.invite };
}
