import { asReinsError, type ReinsError } from '../protocol/errors.ts';
import type { Event } from '../protocol/frames.ts';
import { LEASE_MS } from '../protocol/limits.ts';
import type { SessionDetail } from '../protocol/sessions.ts';
import type { TimelineRef } from '../protocol/timeline.ts';
import type { Connection } from './connection.ts';
import { Store } from './store.ts';
import { applyChange, splice, type TimelineWindow } from './timeline-window.ts';

let lastLease = 0;

/** One session on one screen. It keeps its window while not watched, and catches up from there. */
export class SessionView {
  readonly window = new Store<TimelineWindow | undefined>(undefined);
  readonly detail = new Store<SessionDetail | undefined>(undefined);
  /** Why the session cannot be shown. */
  readonly error = new Store<ReinsError | undefined>(undefined);
  readonly #connection: Connection;
  readonly #ref: TimelineRef;
  #lease: number | undefined;
  #loading: Promise<void> | undefined;

  constructor(connection: Connection, ref: TimelineRef) {
    this.#connection = connection;
    this.#ref = ref;
  }

  /** Holds a lease until the returned function is called. Watch only what is visible. */
  watch(): () => void {
    const stopEvents = this.#connection.onEvent((event) => this.#receive(event));
    const stopReconnects = this.#connection.onOnline(() => this.#takeLease());
    const renewal = setInterval(() => void this.#renew(), LEASE_MS / 3);
    return () => {
      stopEvents();
      stopReconnects();
      clearInterval(renewal);
      this.#release();
    };
  }

  /** Adds the page before the window, if there is one. */
  loadOlder(): Promise<void> {
    this.#loading ??= this.#spliceOlder().finally(() => (this.#loading = undefined));
    return this.#loading;
  }

  async #spliceOlder(): Promise<void> {
    const asked = this.window.get();
    if (!asked?.hasOlder) return;
    const page = await this.#connection.call('timeline.page', { ...this.#ref, before: asked.from });
    this.window.set(splice(this.window.get() ?? asked, page));
  }

  /** Each attempt has its own number, so what is still on its way under the last is ignored. */
  #takeLease(): void {
    this.#release();
    this.#lease = ++lastLease;
    const window = this.window.get();
    const since = window && { generation: window.generation, epoch: window.epoch };
    this.#connection.call('timeline.watch', { ...this.#ref, lease: this.#lease, since }).then(
      () => this.error.set(undefined),
      (error: unknown) => this.error.set(asReinsError(error)),
    );
  }

  #release(): void {
    if (this.#lease !== undefined)
      this.#connection.tell('timeline.release', { lease: this.#lease });
    this.#lease = undefined;
  }

  async #renew(): Promise<void> {
    const lease = this.#lease;
    if (lease === undefined || this.#connection.status.get().state !== 'online') return;
    const current = await this.#connection.call('timeline.renew', { lease }).then(
      ({ revision }) => revision <= (this.window.get()?.revision ?? -1),
      () => false,
    );
    if (!current && lease === this.#lease) this.#takeLease();
  }

  #receive(event: Event): void {
    if (event.method !== 'session.detail' && event.method !== 'timeline.change') return;
    if (event.params.lease !== this.#lease) return;
    if (event.method === 'session.detail') return this.detail.set(event.params.detail);
    const window = applyChange(this.window.get(), event.params.change);
    if (window === 'gap') this.#takeLease();
    else this.window.set(window);
  }
}
