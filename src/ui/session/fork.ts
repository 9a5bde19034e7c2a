import type { RowOf } from '../../protocol/rows.ts';
import { draftOf } from '../composer/draft.ts';
import { connection } from '../state/daemon.ts';
import { navigate, sessionHref } from '../state/route.ts';
import { showError } from '../state/toast.ts';

type Earlier = Pick<RowOf<'user'>, 'id' | 'text' | 'images'>;

/**
 * Puts a message of one session into the composer of another, or its own, unless something is
 * there.
 */
export function offerAgain({ text, images = [] }: Earlier, from: string, to = from): void {
  const draft = draftOf(to);
  if (draft.text.get() || draft.attached.get().length > 0) return;
  draft.text.set(text);
  Promise.all(
    images.map(({ imageId }) => connection.call('image.read', { sessionId: from, imageId })),
  ).then((read) => draft.attached.set([...read, ...draft.attached.get()]), showError);
}

/** From before a message, which then waits in the fork's composer, or else from the end. */
export function fork(sessionId: string, before?: Earlier): void {
  connection
    .call('session.fork', { sessionId, rowId: before?.id, operationId: crypto.randomUUID() })
    .then((forked) => {
      if (before) offerAgain(before, sessionId, forked.sessionId);
      navigate(sessionHref(forked.sessionId));
    }, showError);
}

export function handOff(sessionId: string, engine: string): void {
  connection
    .call('session.handOff', { sessionId, engine, operationId: crypto.randomUUID() })
    .then((next) => navigate(sessionHref(next.sessionId)), showError);
}
