import { Connection } from '../../client/connection.ts';
import { watchSessions } from '../../client/session-list.ts';
import { Unsent } from '../../client/unsent.ts';
import type { Message } from '../../protocol/messages.ts';
import type { Method, Params } from '../../protocol/methods.ts';
import { unsentStorage } from './device-storage.ts';
import { dial, readLink, watchLinks } from './sign-in.ts';
import { showError } from './toast.ts';

readLink();

export const connection = new Connection(dial);
export const sessions = watchSessions(connection);
export const unsent = new Unsent(connection, unsentStorage);

const restored = unsent.restore().catch(showError);

watchLinks(() => {
  // A closed connection never dials again.
  if (connection.status.get().state === 'closed') location.reload();
});

/** A failure shows on the pending message itself. */
export function send(message: Omit<Message, 'operationId'>): void {
  void restored.then(() => unsent.send({ ...message, operationId: crypto.randomUUID() }));
}

/** For an action whose effect arrives as an event. A failure is shown to the person. */
export function act<M extends Method>(method: M, params: Params<M>, done?: () => void): void {
  connection.call(method, params).then(done, showError);
}
