import type { Readable } from '../../client/store.ts';
import { ReinsError } from '../../protocol/errors.ts';
import type { Event } from '../../protocol/frames.ts';
import { LEASE_MS } from '../../protocol/limits.ts';
import type { Params } from '../../protocol/methods.ts';
import type { Indexing } from '../../protocol/search.ts';
import type { Device } from '../devices/sign-in.ts';
import type { OpenSession } from '../sessions/session.ts';
import type { Changed, Sessions } from '../sessions/sessions.ts';
import type { Timeline } from '../timeline/timeline.ts';

const MOST_LEASES = 64;

interface Lease {
  session: OpenSession;
  timeline: Timeline;
  expiry: NodeJS.Timeout;
  unwatch(): void;
  sentDetail?: string;
}

/** One connected client, and what it has asked to be told. */
export class Peer {
  readonly device: Device;
  readonly #sessions: Sessions;
  readonly #send: (event: Event) => void;
  readonly #leases = new Map<number, Lease>();
  readonly #stopListening: (() => void)[];
  /** The last summary sent of each session, once the list is watched. */
  #sentSummaries: Map<string, string> | undefined;

  constructor(device: Device, sessions: Sessions, send: (event: Event) => void) {
    this.device = device;
    this.#sessions = sessions;
    this.#send = send;
    this.#stopListening = [
      sessions.onChange((changed) => this.#tell(changed)),
      sessions.onDelete((sessionId) => this.#tellDeleted(sessionId)),
    ];
  }

  watchList(indexing: Readable<Indexing>): void {
    if (!this.#sentSummaries) {
      this.#stopListening.push(
        indexing.subscribe(() =>
          this.#send({ method: 'history.indexing', params: indexing.get() }),
        ),
      );
    }
    this.#sentSummaries = new Map();
  }

  takeLease({ lease, since, ...ref }: Params<'timeline.watch'>): void {
    this.release(lease);
    if (this.#leases.size >= MOST_LEASES) {
      throw new ReinsError('too-large', `A connection can hold ${MOST_LEASES} leases at most.`);
    }
    const session = this.#sessions.get(ref.sessionId);
    const timeline = session.conversation.timelines.existing(ref.subagent);
    const held = {
      session,
      timeline,
      unwatch: timeline.watch(since, (change) => {
        this.#send({ method: 'timeline.change', params: { lease, change } });
      }),
      expiry: setTimeout(() => this.release(lease), LEASE_MS),
    };
    this.#leases.set(lease, held);
    this.#tellDetail(lease, held);
  }

  renew(lease: number): { revision: number } {
    const held = this.#leases.get(lease);
    if (!held) throw new ReinsError('not-found', `Lease ${lease} has ended. Watch again.`);
    held.expiry.refresh();
    return { revision: held.timeline.counters.revision };
  }

  release(lease: number): void {
    const held = this.#leases.get(lease);
    this.#leases.delete(lease);
    clearTimeout(held?.expiry);
    held?.unwatch();
  }

  close(): void {
    for (const stop of this.#stopListening) stop();
    for (const lease of this.#leases.keys()) this.release(lease);
  }

  #tellDeleted(sessionId: string): void {
    const leases = [...this.#leases].filter(
      ([, held]) => held.session.conversation.sessionId === sessionId,
    );
    for (const [lease] of leases) this.release(lease);
    if (this.#sentSummaries || leases.length > 0)
      this.#send({ method: 'session.deleted', params: { sessionId } });
  }

  #tell(session: Changed): void {
    for (const [lease, held] of this.#leases) {
      if (held.session.conversation.sessionId === session.sessionId) this.#tellDetail(lease, held);
    }
    if (!this.#sentSummaries) return;
    const summary = session.summary();
    const json = JSON.stringify(summary);
    if (this.#sentSummaries.get(summary.sessionId) === json) return;
    this.#sentSummaries.set(summary.sessionId, json);
    this.#send({ method: 'session.changed', params: summary });
  }

  #tellDetail(lease: number, held: Lease): void {
    const detail = held.session.detail();
    const json = JSON.stringify(detail);
    if (held.sentDetail === json) return;
    held.sentDetail = json;
    this.#send({ method: 'session.detail', params: { lease, detail } });
  }
}
