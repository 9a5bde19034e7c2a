import { randomBytes, toBase64 } from '../../channel/bytes.ts';
import { identityOf } from '../../channel/keys.ts';
import { inviteLink, readInviteLink } from '../../channel/links.ts';
import { until } from '../../client/store.ts';
import { secureUrl } from '../../protocol/addresses.ts';
import type { Notification, RemoteStatus } from '../../protocol/devices.ts';
import { messageOf, ReinsError } from '../../protocol/errors.ts';
import type { Params, Result } from '../../protocol/methods.ts';
import { pushToAll } from '../notifications/push.ts';
import type { Secrets } from '../secrets/secrets.ts';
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

/** What `appdata.db` keeps of a place. Its secret is with the other secrets. */
type Saved = Omit<Place, 'secret'> & { on: boolean };

const secretName = (relay: string): string => `relay ${relay}`;

/** The remote-access switch. */
export class Remote {
  gateway: Gateway | undefined;
  readonly #saved: Setting;
  readonly #secrets: Secrets;
  readonly #inside: Inside;
  readonly #hostRelay: HostRelay;
  #own: OwnRelay | undefined;
  #failure: string | undefined;
  /** One change at a time. */
  #switching: Promise<unknown> = Promise.resolve();

  constructor(saved: Setting, secrets: Secrets, inside: Inside, hostRelay: HostRelay) {
    this.#saved = saved;
    this.#secrets = secrets;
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
      const { address, invite } = addressFor(wanted, before);
      const keptSecret =
        address.relay === before?.relay
          ? await this.#secrets.readUnlessLost(secretName(address.relay))
          : undefined;
      // Each relay gets keys of its own, so that none can pass a challenge on to another.
      const place = { ...address, secret: keptSecret ?? toBase64(randomBytes()) };
      const { length } = this.#inside.devices.all();
      if (length > 0 && !keptSecret && !wanted.unpair) {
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
        const { secret, ...saved } = place;
        if (!keptSecret) this.#secrets.write(secretName(place.relay), secret);
        this.#saved.write(JSON.stringify({ ...saved, on: true }));
        if (before && before.relay !== place.relay) this.#secrets.remove(secretName(before.relay));
        // They know only the old relay.
        if (!keptSecret) this.#inside.devices.removeAll();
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

  #read(): Saved | undefined {
    const json = this.#saved.read();
    return json === undefined ? undefined : (JSON.parse(json) as Saved);
  }

  async #resume(): Promise<void> {
    const saved = this.#read();
    if (!saved?.on) return;
    try {
      const secret = await this.#secrets.readUnlessLost(secretName(saved.relay));
      if (!secret) throw new Error(`This computer's keys for ${saved.relay} are lost.`);
      await this.#start({ ...saved, secret });
    } catch (error) {
      this.#failure = messageOf(error);
      this.#inside.peers.tell('host', { method: 'remote.changed', params: {} });
    }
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

function addressFor(
  { link, own, app }: Params<'remote.on'>,
  before: Saved | undefined,
): { address: Omit<Place, 'secret'>; invite?: string } {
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
  const address = {
    relay,
    app: app === undefined ? kept?.app : secureUrl(app).origin,
    ownPort: own ? (own.port ?? kept?.ownPort ?? OWN_PORT) : invited ? undefined : kept?.ownPort,
  };
  return { address, invite: invited?.invite };
}
