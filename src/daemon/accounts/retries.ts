import type { SessionRecords } from '../sessions/records.ts';
import type { Sessions } from '../sessions/sessions.ts';

/** A timer stands still while the computer sleeps, so the clock is looked at this often. */
const LOOK_MS = 30_000;

/** Lets sessions go on at the times that the person chose. The function that it gives looks again. */
export function scheduleRetries(sessions: Sessions, records: SessionRecords): () => void {
  let timer: NodeJS.Timeout | undefined;
  function look(): void {
    clearTimeout(timer);
    const waits = records.retries().map(({ sessionId, retryAt }) => {
      if (retryAt > Date.now()) return retryAt - Date.now();
      try {
        sessions.get(sessionId).retry();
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
