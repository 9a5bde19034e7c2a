import type { Session } from '../protocol/sessions.ts';
import type { Connection } from './connection.ts';
import { Store } from './store.ts';

/** A session as it is now, or only the id of one that was deleted. */
type ListChange = Session | Pick<Session, 'sessionId'>;

/** All sessions, newest first, for as long as the connection lasts. Undefined until loaded. */
export class SessionList extends Store<readonly Session[] | undefined> {
  /** Being connected is not enough: what changed meanwhile must have arrived too. */
  readonly upToDate = new Store(false);
  readonly #connection: Connection;
  #mark: string | undefined;
  /** Changes that overtook the reply with the list. */
  #early: ListChange[] | undefined;

  constructor(connection: Connection, remembered?: readonly Session[]) {
    super(remembered);
    this.#connection = connection;
    connection.onEvent((event) => {
      if (event.method !== 'session.changed' && event.method !== 'session.deleted') return;
      if (this.#early) this.#early.push(event.params);
      else this.set(withChanges(this.get() ?? [], [event.params]));
    });
    connection.status.subscribe(() => this.upToDate.set(false));
    // Only a closed connection fails this call, and its status says why.
    connection.onOnline(() => void this.#load().catch(() => undefined));
  }

  async #load(): Promise<void> {
    // A call that is still open has gone out again by itself, and its reply holds all until now.
    if (this.#early) return void this.#early.splice(0);
    const early: ListChange[] = [];
    this.#early = early;
    const { sessions, deleted, mark } = await this.#connection.call('session.list', {
      watch: true,
      since: this.#mark,
    });
    this.#early = undefined;
    const gone = (deleted ?? []).map((sessionId) => ({ sessionId }));
    this.#mark = mark;
    this.set(withChanges(deleted ? (this.get() ?? []) : [], [...sessions, ...gone, ...early]));
    this.upToDate.set(true);
  }
}

function withChanges(sessions: readonly Session[], changes: ListChange[]): readonly Session[] {
  const latest = new Map(changes.map((change) => [change.sessionId, change]));
  const changed = [...latest.values()].filter((change) => 'status' in change);
  const others = sessions.filter(({ sessionId }) => !latest.has(sessionId));
  return [...changed, ...others].toSorted((a, b) => b.updatedAt - a.updatedAt);
}

/** Whether the run is over and nothing is about to be sent. */
export function isAtRest({ status }: Session): boolean {
  return status === 'idle' || status === 'failed';
}
