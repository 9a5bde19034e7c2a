import { Store } from '../../client/store.ts';
import { connection } from '../state/daemon.ts';
import { route } from '../state/route.ts';

/** Sessions whose run ended while this window showed something else. */
export const unread = new Store<readonly string[]>([]);
const running = new Set<string>();

function openId(): string | undefined {
  const here = route.get();
  return here.screen === 'session' ? here.sessionId : undefined;
}

connection.onEvent((event) => {
  if (event.method !== 'session.changed') return;
  const { sessionId, status } = event.params;
  if (status !== 'idle') running.add(sessionId);
  else if (running.delete(sessionId) && sessionId !== openId())
    unread.set([...unread.get(), sessionId]);
});

route.subscribe(() => unread.set(unread.get().filter((sessionId) => sessionId !== openId())));
