import { use, useEffect } from 'react';
import { Place, recentView } from '../state/session-views.ts';

const SETTLE_MS = 200;

/** Looks again when the agent has done something, and when the person comes back from their editor. */
export function useRefreshing(refresh: () => void): void {
  const { sessionId } = use(Place).timeline;
  useEffect(() => {
    // The session's screen keeps this view up to date.
    const { window: rows, detail } = recentView({ sessionId });
    function news(): string {
      const lastStep = rows
        .get()
        ?.rows.findLast(
          ({ kind, status }) => (kind === 'edit' || kind === 'command') && status !== 'running',
        );
      return `${lastStep?.id} ${detail.get()?.session.status}`;
    }
    let seen = news();
    let timer: ReturnType<typeof setTimeout> | undefined;
    function look(): void {
      if (news() === seen) return;
      seen = news();
      clearTimeout(timer);
      timer = setTimeout(refresh, SETTLE_MS);
    }
    const stops = [rows.subscribe(look), detail.subscribe(look)];
    addEventListener('focus', refresh);
    return () => {
      for (const stop of stops) stop();
      clearTimeout(timer);
      removeEventListener('focus', refresh);
    };
  }, [sessionId, refresh]);
}
