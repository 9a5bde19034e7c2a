import { use, useEffect } from 'react';
import { Place, recentView } from '../state/session-views.ts';

const SETTLE_MS = 200;

/** Looks again when the agent has done something, and when the person comes back from their editor. */
export function useRefreshing(refresh: () => void): void {
  const { sessionId } = use(Place).timeline;
  useEffect(() => {
    // The session's screen keeps this view up to date.
    const { window: rows, detail } = recentView({ sessionId });
    /** Nothing until the session has loaded, which is no news. */
    function news(): string | undefined {
      const [loaded, status] = [rows.get()?.rows, detail.get()?.session.status];
      const lastStep = loaded?.findLast(
        (row) => (row.kind === 'edit' || row.kind === 'command') && row.status !== 'running',
      );
      return loaded && status && `${lastStep?.id} ${status}`;
    }
    let seen = news();
    let timer: ReturnType<typeof setTimeout> | undefined;
    function look(): void {
      const before = seen;
      seen = news() ?? before;
      if (before === undefined || seen === before) return;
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
