import { Store } from '../../client/store.ts';
import type { Permission } from '../../protocol/devices.ts';
import type { Event } from '../../protocol/frames.ts';
import { authorOf, type Device } from '../devices/devices.ts';
import { ListChanges } from '../sessions/list-changes.ts';
import type { Sessions } from '../sessions/sessions.ts';
import { Peer, type Transport } from './peer.ts';

/** Everyone who is connected, on this computer or through the relay. */
export class Peers {
  /** Counts the times that a lease was taken or ended. */
  readonly leaseChanges = new Store(0);
  readonly listChanges: ListChanges;
  readonly #peers = new Set<Peer>();
  readonly #sessions: Sessions;
  readonly #unheard: string[] = [];

  constructor(sessions: Sessions) {
    this.#sessions = sessions;
    sessions.onChange(({ sessionId }) => this.#peers.forEach((peer) => peer.tellDetail(sessionId)));
    this.listChanges = new ListChanges(sessions, (summary) =>
      this.#peers.forEach((peer) => peer.tellSummary(summary)),
    );
    sessions.onDelete((sessionId) => this.#peers.forEach((peer) => peer.tellDeleted(sessionId)));
  }

  open(device: Device, transport: Transport): Peer {
    const peer: Peer = new Peer(device, transport, {
      sessions: this.#sessions,
      present: (sessionId) => this.#present(sessionId),
      leasesChanged: (sessionId) => {
        this.leaseChanges.set(this.leaseChanges.get() + 1);
        for (const other of this.#peers) other.tellDetail(sessionId);
      },
      closed: () => this.#peers.delete(peer),
    });
    this.#peers.add(peer);
    return peer;
  }

  all(): Peer[] {
    return [...this.#peers];
  }

  /** To those who watch the session list, and have this permission. */
  tell(needs: Permission, event: Event): void {
    for (const peer of this.#peers) {
      if (peer.watchesList && peer.device.grant.includes(needs)) peer.send(event);
    }
  }

  /** Tells the computer's own windows now, or else the next that opens. */
  announce(news?: string): void {
    if (news) this.#unheard.push(news);
    if (
      this.#unheard.length === 0 ||
      !this.all().some((peer) => peer.watchesList && peer.device.grant.includes('host'))
    )
      return;
    this.tell('host', {
      method: 'remote.changed',
      params: { announcement: this.#unheard.splice(0).join(' ') },
    });
  }

  #present(sessionId: string): string[] | undefined {
    const authors = this.all().flatMap((peer) =>
      peer.openSessions().includes(sessionId) ? [authorOf(peer.device)] : [],
    );
    return authors.some(Boolean)
      ? [...new Set(authors.map((name) => name ?? 'Owner'))].toSorted()
      : undefined;
  }
}
