import type { Session } from '../protocol/sessions.ts';
import type { Connection } from './connection.ts';
import { Store, type Readable } from './store.ts';

/** All sessions, newest first, for as long as the connection lasts. Undefined until loaded. */
export function watchSessions(connection: Connection): Readable<readonly Session[] | undefined> {
  const list = new Store<readonly Session[] | undefined>(undefined);
  /** Changes that overtook the reply with the list. */
  let early: Session[] | undefined;

  async function load(): Promise<void> {
    early = [];
    const { sessions } = await connection.call('session.list', { watch: true });
    list.set((early ?? []).reduce(withSession, sessions));
    early = undefined;
  }

  connection.onEvent((event) => {
    if (event.method !== 'session.changed') return;
    if (early) early.push(event.params);
    else list.set(withSession(list.get() ?? [], event.params));
  });
  // Only a closed connection fails this call, and its status says why.
  connection.onOnline(() => void load().catch(() => undefined));
  return list;
}

function withSession(sessions: readonly Session[], changed: Session): readonly Session[] {
  const others = sessions.filter((session) => session.sessionId !== changed.sessionId);
  return [changed, ...others].toSorted((a, b) => b.updatedAt - a.updatedAt);
}

/** Whether the run is over and nothing is about to be sent. */
export function isAtRest({ status }: Session): boolean {
  return status === 'idle' || status === 'failed';
}
