import { createContext, useEffect, useMemo } from 'react';
import { SessionView } from '../../client/session-view.ts';
import type { TimelineRef } from '../../protocol/timeline.ts';
import { connection } from './daemon.ts';
import { isVisible } from './media.ts';
import { keepForOffline } from './offline-rows.ts';
import { useStore } from './use-store.ts';

const KEPT_VIEWS = 8;

/** Least recently used first. A kept view shows at once, and then catches up. */
const views = new Map<string, SessionView>();

/** The timeline that the rows below belong to, and the folder that their paths start from. */
export const Place = createContext<{ timeline: TimelineRef; cwd: string }>({
  timeline: { sessionId: '' },
  cwd: '',
});

export function recentView(ref: TimelineRef): SessionView {
  const key = JSON.stringify([ref.sessionId, ref.subagent]);
  const view = views.get(key) ?? newView(ref);
  views.delete(key);
  views.set(key, view);
  for (const old of [...views.keys()].slice(0, -KEPT_VIEWS)) views.delete(old);
  return view;
}

function newView(ref: TimelineRef): SessionView {
  const view = new SessionView(connection, ref);
  if (!ref.subagent) keepForOffline(ref.sessionId, view);
  return view;
}

/** The view, kept up to date while the page is visible. One component at a time may watch it. */
export function useSessionView(sessionId: string, subagent?: string): SessionView {
  const view = useMemo(() => recentView({ sessionId, subagent }), [sessionId, subagent]);
  const visible = useStore(isVisible);
  useEffect(() => (visible ? view.watch() : undefined), [view, visible]);
  return view;
}
