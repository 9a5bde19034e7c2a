import type { Session } from '../protocol/sessions.ts';
import type { Connection } from './connection.ts';
import { Store, type Readable } from './store.ts';

/** A session as it is now, or only the id of one that was deleted. */
type ListChange = Session | Pick<Session, 'sessionId'>;

/** All sessions, newest first, for as long as the connection lasts. Undefined until loaded. */
export function watchSessions(connection: Connection): Readable<readonly Session[] | undefined> {
  const list = new Store<readonly Session[] | undefined>(undefined);
  /** Changes that overtook the reply with the list. */
  let early: ListChange[] | undefined;

  async function load(): Promise<void> {
    early = [];
    const { sessions } = await connection.call('session.list', { watch: true });
    list.set((early ?? []).reduce(withChange, sessions));
    early = undefined;
  }

  connection.onEvent((event) => {
    if (event.method !== 'session.changed' && event.method !== 'session.deleted') return;
    if (early) early.push(event.params);
    else list.set(withChange(list.get() ?? [], event.params));
  });
  // Only a closed connection fails this call, and its status says why.
  connection.onOnline(() => void load().catch(() => undefined));
  return list;
}

function withChange(sessions: readonly Session[], changed: ListChange): readonly Session[] {
  const others = sessions.filter((session) => session.sessionId !== changed.sessionId);
  if (!('status' in changed)) return others;
  return [changed, ...others].toSorted((a, b) => b.updatedAt - a.updatedAt);
}

/** Whether the run is over and nothing is about to be sent. */
export function isAtRest({ status }: Session): boolean {
  return status === 'idle' || status === 'failed';
}
