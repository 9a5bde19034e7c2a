import { setImmediate as settled } from 'node:timers/promises';
import { vi } from 'vitest';
import { Connection, type Dial } from '../../src/client/connection.ts';
import { SessionView } from '../../src/client/session-view.ts';
import { Database } from '../../src/daemon/store/database.ts';
// The real timeline and the real client, with a network between them that a test steps by hand.
import { migrate } from '../../src/daemon/store/migrate.ts';
import { timelineSchema } from '../../src/daemon/store/schemas.ts';
import { RowStore } from '../../src/daemon/timeline/row-store.ts';
import { Timeline } from '../../src/daemon/timeline/timeline.ts';
import { ReinsError } from '../../src/protocol/errors.ts';
import { encodeFrame, failure, type Event, type Reply } from '../../src/protocol/frames.ts';
import { LEASE_MS } from '../../src/protocol/limits.ts';

const REF = { sessionId: 'session' };

/** What is under way on one link. All of it is lost with the link. */
interface Wire {
  on: Parameters<Dial>[0];
  requests: string[];
  events: Event[];
  replies: Reply[];
  leases: Map<number, () => void>;
}

/** Needs fake timers. */
export class Simulation {
  readonly #db = migrate(new Database(':memory:'), timelineSchema);
  timeline = new Timeline(new RowStore(this.#db, REF));
  /** True while the client takes in a reset. */
  resetting = false;
  #wire: Wire | undefined;
  #reserved: string[] = [];
  readonly #connection = new Connection(async (on) => {
    const wire: Wire = { on, requests: [], events: [], replies: [], leases: new Map() };
    this.#wire = wire;
    return { send: (frame) => wire.requests.push(frame), close: () => this.#unplug() };
  });
  readonly view = new SessionView(this.#connection, REF);
  #stopWatching: (() => void) | undefined = this.view.watch();

  /** The daemon takes the next request. */
  serve() {
    const wire = this.#wire;
    const frame = wire?.requests.shift();
    if (!wire || !frame) return;
    const { id, method, params } = JSON.parse(frame);
    const result = this.#resultOf(wire, method, params);
    wire.replies.push(result ? { id, result } : failure(id, new ReinsError('not-found', 'Ended.')));
  }

  /** Events keep their order. A reply may fall behind them, or overtake them. */
  deliver(kind: 'events' | 'replies') {
    const frame = this.#wire?.[kind].shift();
    if (!frame) return;
    this.resetting = 'method' in frame && JSON.stringify(frame).includes('"type":"reset"');
    this.#wire?.on.frame(encodeFrame(frame));
    this.resetting = false;
  }

  lose(kind: 'events' | 'replies') {
    this.#wire?.[kind].shift();
  }

  dropLink() {
    this.#wire?.on.closed();
  }

  /** As after a crash: only what SQLite holds is left. */
  restart() {
    this.dropLink();
    this.#reserved = [];
    this.timeline = new Timeline(new RowStore(this.#db, REF));
  }

  reserve(id: string) {
    this.#reserved.push(id);
    this.timeline.reserve(id);
  }

  fillReserved() {
    const id = this.#reserved.shift();
    if (id) this.timeline.put({ id, kind: 'user', status: 'done', text: 'Go on.' });
  }

  setVisible(visible: boolean) {
    if (visible) return void (this.#stopWatching ??= this.view.watch());
    this.#stopWatching?.();
    this.#stopWatching = undefined;
  }

  loadOlder() {
    // It fails only when the simulation closes.
    this.view.loadOlder().catch(() => undefined);
  }

  /** Long enough for a reconnect or a renewal. */
  async passTime() {
    vi.advanceTimersByTime(LEASE_MS / 3);
    await settled();
  }

  /** Lets everything arrive that is under way, and all that follows from it. */
  async flush() {
    for (let rounds = 0; rounds < 10_000; rounds++) {
      await settled();
      const wire = this.#wire;
      if (!wire || wire.requests.length + wire.events.length + wire.replies.length === 0) return;
      this.serve();
      while (wire.events.length > 0) this.deliver('events');
      this.deliver('replies');
    }
    throw new Error('The client and the daemon never stop talking.');
  }

  daemonRows() {
    let page = this.timeline.page();
    const { rows } = page;
    while (page.hasOlder) {
      page = this.timeline.page({ before: page.from });
      rows.unshift(...page.rows);
    }
    return rows;
  }

  close() {
    this.setVisible(false);
    this.#connection.close();
    this.#db.close();
  }

  #resultOf({ leases, events }: Wire, method: string, { lease, since, before }: never) {
    switch (method) {
      case 'timeline.page':
        return this.timeline.page({ before });
      case 'timeline.watch':
        leases.set(
          lease,
          this.timeline.watch(since, (change) =>
            events.push({ method: 'timeline.change', params: { lease, change } }),
          ),
        );
        return {};
      case 'timeline.renew':
        return leases.has(lease) && { revision: this.timeline.counters.revision };
      case 'timeline.release':
        leases.get(lease)?.();
        leases.delete(lease);
        return {};
      default:
        return {};
    }
  }

  #unplug() {
    for (const unwatch of this.#wire?.leases.values() ?? []) unwatch();
    this.#wire = undefined;
  }
}
