import { isAtRest } from '../client/session-list.ts';
import { SessionView } from '../client/session-view.ts';
import { until } from '../client/store.ts';
import type { SessionDetail } from '../protocol/sessions.ts';
import type { TimelineRef } from '../protocol/timeline.ts';
import { daemon } from './connect.ts';
import { output, shortId } from './output.ts';

/** Holds a lease on a session while `use` runs. Fails if the session or the daemon goes away. */
export async function watching<T>(
  ref: TimelineRef,
  use: (view: SessionView) => Promise<T>,
): Promise<T> {
  const view = new SessionView(daemon(), ref);
  const stop = view.watch();
  const failure = Promise.race([
    until(view.error, (error) => error),
    until(daemon().status, (status) => status.state === 'closed' && status.error),
  ]);
  try {
    return await Promise.race([use(view), failure.then((error) => Promise.reject(error))]);
  } finally {
    stop();
  }
}

/** Resolves when the run is over and nothing is about to be sent. */
export function rest(sessionId: string): Promise<SessionDetail> {
  const mentioned = new Set<string>();
  return watching({ sessionId }, (view) =>
    until(view.detail, (detail) => {
      for (const { approvalId } of detail?.approvals ?? []) {
        if (mentioned.has(approvalId)) continue;
        mentioned.add(approvalId);
        output.note(`Waiting for your answer to ${shortId(approvalId)}. See \`reins approvals\`.`);
      }
      return detail && isAtRest(detail.session) && detail;
    }),
  );
}
