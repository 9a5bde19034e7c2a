import { ReinsError } from '../../protocol/errors.ts';
import type { Event } from '../../protocol/frames.ts';
import { LEASE_MS } from '../../protocol/limits.ts';
import type { Params } from '../../protocol/methods.ts';
import type { Session, SessionDetail } from '../../protocol/sessions.ts';
import type { Device } from '../devices/devices.ts';
import type { OpenSession } from '../sessions/session.ts';
import type { Sessions } from '../sessions/sessions.ts';
import type { Timeline } from '../timeline/timeline.ts';

const MOST_LEASES = 64;

interface Lease {
  session: OpenSession;
  timeline: Timeline;
  expiry: NodeJS.Timeout;
  hold: Disposable;
  unwatch(): void;
  sentDetail?: string;
}

export interface Transport {
  send(event: Event): void;
  /** Resolves once a session may be opened over it, or rejects. */
  admit?(sessionId: string): Promise<void>;
}

interface Surroundings {
  sessions: Sessions;
  present(sessionId: string): string[] | undefined;
  leasesChanged(sessionId: string): void;
  closed(): void;
}

/** One connected client, and what it has asked to be told. */
export class Peer {
  readonly device: Device;
  watchesList = false;
  hasSaidHello = false;
  readonly #transport: Transport;
  readonly #around: Surroundings;
  readonly #leases = new Map<number, Lease>();
  #closed = false;

  constructor(device: Device, transport: Transport, around: Surroundings) {
    this.device = device;
    this.#transport = transport;
    this.#around = around;
  }

  openSessions(): string[] {
    return [...this.#leases.values()].map(({ session }) => session.conversation.sessionId);
  }

  send(event: Event): void {
    this.#transport.send(event);
  }

  async takeLease({ lease, since, ...ref }: Params<'timeline.watch'>): Promise<void> {
    await this.#transport.admit?.(ref.sessionId);
    if (this.#closed) return;
    this.release(lease);
    if (this.#leases.size >= MOST_LEASES) {
      throw new ReinsError('too-large', `A connection can hold ${MOST_LEASES} leases at most.`);
    }
    const session = this.#around.sessions.get(ref.sessionId);
    const timeline = session.conversation.timelines.existing(ref.subagent);
    const held = {
      session,
      timeline,
      unwatch: timeline.watch(since, (change) => {
        this.send({ method: 'timeline.change', params: { lease, change } });
      }),
      expiry: setTimeout(() => this.release(lease), LEASE_MS),
      hold: this.#around.sessions.hold(ref.sessionId),
    };
    this.#leases.set(lease, held);
    this.#around.leasesChanged(ref.sessionId);
  }

  renew(lease: number): { revision: number } {
    const held = this.#leases.get(lease);
    if (!held) throw new ReinsError('not-found', `Lease ${lease} has ended. Watch again.`);
    held.expiry.refresh();
    return { revision: held.timeline.counters.revision };
  }

  release(lease: number): void {
    const held = this.#leases.get(lease);
    if (!held) return;
    this.#leases.delete(lease);
    clearTimeout(held.expiry);
    held.unwatch();
    held.hold[Symbol.dispose]();
    this.#around.leasesChanged(held.session.conversation.sessionId);
  }

  close(): void {
    this.#closed = true;
    this.#around.closed();
    for (const lease of this.#leases.keys()) this.release(lease);
  }

  tellDeleted(sessionId: string): void {
    const leases = this.#leasesOn(sessionId);
    for (const [lease] of leases) this.release(lease);
    if (this.#lists(sessionId) || leases.length > 0)
      this.send({ method: 'session.deleted', params: { sessionId } });
  }

  tellSummary(summary: Session): void {
    if (this.#lists(summary.sessionId)) this.send({ method: 'session.changed', params: summary });
  }

  /** A guest is told nothing of other sessions. */
  detailOf(session: OpenSession): SessionDetail {
    return { ...session.detail(), ...(this.device.sessionId && { overlaps: [] }) };
  }

  tellDetail(sessionId: string): void {
    if (!this.#around.sessions.isLoaded(sessionId)) return;
    for (const [lease, held] of this.#leasesOn(sessionId)) {
      const detail = { ...this.detailOf(held.session), present: this.#around.present(sessionId) };
      const json = JSON.stringify(detail);
      if (held.sentDetail !== json)
        this.send({ method: 'session.detail', params: { lease, detail } });
      held.sentDetail = json;
    }
  }

  #lists(sessionId: string): boolean {
    return this.watchesList && (this.device.sessionId ?? sessionId) === sessionId;
  }

  #leasesOn(sessionId: string): [number, Lease][] {
    return [...this.#leases].filter(
      ([, held]) => held.session.conversation.sessionId === sessionId,
    );
  }
}
