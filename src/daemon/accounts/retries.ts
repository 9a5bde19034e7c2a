import { randomUUID } from 'node:crypto';
import { log } from '../../platform/log.ts';
import { CONTINUE } from '../../protocol/agent-messages.ts';
import type { SessionRecords } from '../sessions/records.ts';
import type { OpenSession } from '../sessions/session.ts';
import type { Sessions } from '../sessions/sessions.ts';

/** A timer stands still while the computer sleeps, so the clock is looked at this often. */
const LOOK_MS = 30_000;

/**
 * After a failure: with what is held, or else by asking the agent to go on. A turn that a limit cut
 * short is finished first. If the limit still holds, it is then that message that fails, and none
 * of the person's.
 */
export function goOn(session: OpenSession): void {
  const { conversation } = session;
  const { record, outbox, stores } = conversation;
  if (record.problem?.code === 'set-up') return retrySetUp(session);
  const message = { operationId: randomUUID(), text: CONTINUE };
  stores.appdata.transaction(() => {
    conversation.update({ retryAt: null });
    const next = outbox.entries().find(({ state }) => state === 'stored');
    if (!next) return void session.send(message);
    if (record.problem?.code === 'usage-limit' && next.held && next.text !== CONTINUE)
      outbox.move(outbox.add({ ...message, images: [], queue: false }).queueId, next.queueId);
    session.changeOutbox(() => outbox.setHeld(false));
  });
}

/** The agent has not started, so it is not asked to go on. Held messages follow the set-up. */
function retrySetUp({ conversation, runner }: OpenSession): void {
  conversation.stores.appdata.transaction(() => {
    conversation.update({ problem: null, retryAt: null });
    conversation.outbox.setHeld(false);
  });
  if (!runner.activity) runner.setUp();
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
        log.error('A session could not go on after its limit', { sessionId, error });
      }
      return LOOK_MS;
    });
    if (waits.length > 0) timer = setTimeout(look, Math.min(LOOK_MS, ...waits)).unref();
  }
  look();
  return look;
}
