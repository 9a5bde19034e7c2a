import { randomUUID } from 'node:crypto';
import type { SessionRecords } from '../sessions/records.ts';
import type { OpenSession } from '../sessions/session.ts';
import type { Sessions } from '../sessions/sessions.ts';

/** A timer stands still while the computer sleeps, so the clock is looked at this often. */
const LOOK_MS = 30_000;

export const CONTINUE = 'Continue.';

/**
 * A turn that a limit cut short is finished before the queue goes on. If the limit still holds, it
 * is then this message that fails, and none of the person's.
 */
export function goOn(session: OpenSession): void {
  const { record, outbox, stores } = session.conversation;
  stores.appdata.transaction(() => {
    const next = outbox.entries().find(({ state }) => state === 'stored');
    if (record.problem?.code === 'usage-limit' && next?.held && next.text !== CONTINUE) {
      const entry = { operationId: randomUUID(), text: CONTINUE, images: [], queue: false };
      outbox.move(outbox.add(entry).queueId, next.queueId);
    }
    session.retry();
  });
}

/** Lets sessions go on at the times that the person chose. The function that it gives looks again. */
export function scheduleRetries(sessions: Sessions, records: SessionRecords): () => void {
  let timer: NodeJS.Timeout | undefined;
  function look(): void {
    clearTimeout(timer);
    const waits = records.retries().map(({ sessionId, retryAt }) => {
      if (retryAt > Date.now()) return retryAt - Date.now();
      try {
        goOn(sessions.get(sessionId));
      } catch (error) {
        console.error(error);
      }
      return LOOK_MS;
    });
    if (waits.length > 0) timer = setTimeout(look, Math.min(LOOK_MS, ...waits)).unref();
  }
  look();
  return look;
}
