import type { OutboxEntry } from '../protocol/messages.ts';
import type { Row } from '../protocol/rows.ts';
import type { UnsentMessage } from './unsent.ts';

/** A message without a row yet. Its `id` is the one that its row will have. */
export type PendingMessage =
  | { id: string; place: 'device'; unsent: UnsentMessage }
  | { id: string; place: 'daemon'; entry: OutboxEntry };

/**
 * A session's messages on their way, each once, in the furthest place it has reached. The daemon
 * announces each place before it leaves the last, so a message is never in none.
 */
export function pendingMessages(
  sessionId: string,
  held: { unsent: readonly UnsentMessage[]; outbox: readonly OutboxEntry[]; rows: readonly Row[] },
): PendingMessage[] {
  const pending = new Map<string, PendingMessage>();
  for (const entry of held.outbox) {
    pending.set(entry.operationId, { id: entry.operationId, place: 'daemon', entry });
  }
  for (const unsent of held.unsent) {
    const id = unsent.message.operationId;
    if (unsent.message.sessionId !== sessionId || pending.has(id)) continue;
    pending.set(id, { id, place: 'device', unsent });
  }
  return [...pending.values()].filter(({ id }) => !held.rows.findLast((row) => row.id === id));
}
