import { connection } from '../state/daemon.ts';
import { navigate, sessionHref } from '../state/route.ts';
import { showError } from '../state/toast.ts';
import { draftOf } from '../composer/draft.ts';

/** From before a message, whose text then waits in the fork's composer, or else from the end. */
export function fork(sessionId: string, before?: { rowId: string; text: string }): void {
  connection
    .call('session.fork', { sessionId, rowId: before?.rowId, operationId: crypto.randomUUID() })
    .then((forked) => {
      if (before) draftOf(forked.sessionId).text.set(before.text);
      navigate(sessionHref(forked.sessionId));
    }, showError);
}

export function handOff(sessionId: string, engine: string): void {
  connection
    .call('session.handOff', { sessionId, engine, operationId: crypto.randomUUID() })
    .then((next) => navigate(sessionHref(next.sessionId)), showError);
}
