import { isAtRest } from '../../client/session-list.ts';
import { Store } from '../../client/store.ts';
import { connection, sessions } from './daemon.ts';
import { showError } from './toast.ts';

/** Sessions whose Stop the daemon has not answered yet. They read "Stopping" all the same. */
export const stopsAsked = new Store<readonly string[]>([]);

export function stopSession(sessionId: string): void {
  const session = sessions.get()?.find((one) => one.sessionId === sessionId);
  if (!session || isAtRest(session)) return;
  stopsAsked.set([...stopsAsked.get(), sessionId]);
  void connection
    .call('session.stop', { sessionId, runId: session.runId })
    .catch(showError)
    .then(() => stopsAsked.set(stopsAsked.get().filter((id) => id !== sessionId)));
}
