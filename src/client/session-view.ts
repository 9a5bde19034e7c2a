import { asReinsError, ReinsError } from '../protocol/errors.ts';
import type { Event } from '../protocol/frames.ts';
import { LEASE_MS } from '../protocol/limits.ts';
import type { SessionDetail } from '../protocol/sessions.ts';
import type { Page, TimelineRef } from '../protocol/timeline.ts';
import type { Connection } from './connection.ts';
import { excerptOf, join, narrow, rejoin } from './excerpt.ts';
import { Store } from './store.ts';
import { applyChange, dropBefore, splice, type TimelineWindow } from './timeline-window.ts';

/** What the window keeps while an excerpt is being read. */
const NEWEST_ROWS = 100;

let lastLease = 0;

/** One session on one screen. It keeps its window while not watched, and catches up from there. */
export class SessionView {
  readonly window = new Store<TimelineWindow | undefined>(undefined);
  /** What is being read instead of the window, if that is far from the newest row. */
  readonly excerpt = new Store<Page | undefined>(undefined);
  /** Each leap to another place. Without a position it went to the newest row. */
  readonly leap = new Store<{ count: number; position?: number }>({ count: 0 });
  readonly detail = new Store<SessionDetail | undefined>(undefined);
  /** The window holds all that the daemon has. */
  readonly upToDate = new Store(false);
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

  /** Adds the page before what is being read, if there is one. */
  loadOlder(): Promise<void> {
    return this.#load(async () => {
      const asked = this.excerpt.get() ?? this.window.get();
      if (!asked?.hasOlder) return;
      const page = await this.#page({ before: asked.from });
      const [excerpt, window] = [this.excerpt.get(), this.window.get()];
      if (excerpt) this.#read(join(page, excerpt));
      else if (window) this.window.set(splice(window, page));
    });
  }

  loadNewer(): Promise<void> {
    return this.#load(async () => {
      const asked = this.excerpt.get();
      if (!asked) return;
      const page = await this.#page({ after: asked.to });
      const excerpt = this.excerpt.get();
      this.#read(excerpt && join(excerpt, page));
    });
  }

  /** Shows a row in its context. That costs two pages, however far back it is. */
  async leapTo(position: number): Promise<void> {
    const pages = [this.#page({ before: position }), this.#page({ after: position })] as const;
    this.#read(join(...(await Promise.all(pages))));
    this.leap.set({ count: this.leap.get().count + 1, position });
  }

  leapToNewest(): void {
    this.excerpt.set(undefined);
    this.leap.set({ count: this.leap.get().count + 1 });
  }

  /** Bounds memory: lets go of the rows outside a range of positions. */
  keep(from: number, to: number): void {
    const [excerpt, window] = [this.excerpt.get(), this.window.get()];
    if (excerpt) return this.excerpt.set(narrow(excerpt, from, to));
    if (!window) return;
    const newest = window.rows.at(-NEWEST_ROWS)?.position ?? -Infinity;
    if (to < newest) this.excerpt.set(excerptOf(window, from, to));
    this.window.set(dropBefore(window, to < newest ? newest : from));
  }

  #load(work: () => Promise<void>): Promise<void> {
    this.#loading ??= work().finally(() => (this.#loading = undefined));
    return this.#loading;
  }

  #page(edge: { before: number } | { after: number }): Promise<Page> {
    return this.#connection.call('timeline.page', { ...this.#ref, ...edge });
  }

  #read(excerpt: Page | undefined): void {
    if (!excerpt) return;
    const window = this.window.get();
    const whole = window && rejoin(window, excerpt);
    if (whole) this.window.set(whole);
    this.excerpt.set(whole ? undefined : excerpt);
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
    this.upToDate.set(false);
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
    if (event.method === 'session.deleted' && event.params.sessionId === this.#ref.sessionId) {
      return this.error.set(new ReinsError('not-found', 'This session has been deleted.'));
    }
    if (event.method !== 'session.detail' && event.method !== 'timeline.change') return;
    if (event.params.lease !== this.#lease) return;
    if (event.method === 'session.detail') return this.detail.set(event.params.detail);
    const window = applyChange(this.window.get(), event.params.change);
    if (window === 'gap') this.#takeLease();
    else this.window.set(window);
    this.upToDate.set(window !== 'gap');
    this.#read(this.excerpt.get());
  }
}
