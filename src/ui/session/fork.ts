import type { RowOf } from '../../protocol/rows.ts';
import { draftOf } from '../composer/draft.ts';
import { connection } from '../state/daemon.ts';
import { navigate, sessionHref } from '../state/route.ts';
import { showError } from '../state/toast.ts';
import { local } from '../storage/storage.ts';

type Earlier = Pick<RowOf<'user'>, 'id' | 'text' | 'images'>;

/**
 * Puts a message of one session into the composer of another, or its own. It replaces a message
 * that was put there earlier, but nothing that the person has typed or changed.
 */
export function offerAgain({ text, images = [] }: Earlier, from: string, to = from): void {
  withdrawOffer(to);
  const draft = draftOf(to);
  if (draft.text.get() || draft.attached.get().length > 0) return;
  draft.text.set(text);
  local.setItem(offerKey(to), fingerprint(text, images.length));
  Promise.all(
    images.map(({ imageId }) => connection.call('image.read', { sessionId: from, imageId })),
  ).then((read) => draft.attached.set([...read, ...draft.attached.get()]), showError);
}

/** Empties the composer if it holds only the message that `offerAgain` put there. */
export function withdrawOffer(sessionId: string): void {
  const draft = draftOf(sessionId);
  const held = fingerprint(draft.text.get(), draft.attached.get().length);
  if (local.getItem(offerKey(sessionId)) === held) draft.clear();
  local.removeItem(offerKey(sessionId));
}

const offerKey = (sessionId: string): string => `reins.offered.${sessionId}`;

/** It outlasts a reload as the draft does, without keeping a second copy of the message. */
function fingerprint(text: string, attachments: number): string {
  let sum = 0;
  for (let index = 0; index < text.length; index++) sum = (sum * 31 + text.charCodeAt(index)) | 0;
  return `${text.length} ${sum} ${attachments}`;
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
