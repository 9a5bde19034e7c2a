/** The desktop's notifications, and saying that a person is looking so that none is needed. */
import { useEffect } from 'react';
import type { SessionDetail } from '../../protocol/sessions.ts';
import { boundKey, LOCAL } from './computers.ts';
import { connection } from './daemon.ts';
import { navigate, sessionHref } from './route.ts';
import { showToast } from './toast.ts';

/** A window can have the focus long after its person has left the desk. */
const ATTENTION_MS = 120_000;
let lastInput = Date.now();

export function listenForNotifications(): void {
  for (const input of ['pointerdown', 'pointermove', 'keydown', 'wheel']) {
    addEventListener(input, () => (lastInput = Date.now()), { passive: true });
  }
  connection.onEvent(({ method, params }) => {
    if (method === 'remote.changed' && params.announcement) {
      showToast(params.announcement);
      if (!document.hasFocus()) show('A new device', params.announcement);
    }
    // A remote device gets these by push.
    if (method === 'notification' && boundKey === LOCAL)
      show(params.title, params.body, params.sessionId);
  });
}

function show(title: string, body: string, sessionId?: string): void {
  if (globalThis.Notification?.permission !== 'granted') return;
  new Notification(title, { body, tag: sessionId, icon: '/icon-512.png' }).addEventListener(
    'click',
    () => {
      focus();
      if (sessionId) navigate(sessionHref(sessionId));
    },
  );
}

export function useSeen(detail: SessionDetail | undefined): void {
  const sessionId = detail?.session.sessionId;
  const news = `${detail?.session.status} ${detail?.approvals.at(-1)?.approvalId}`;
  useEffect(() => {
    const isLooking = document.hasFocus() && Date.now() - lastInput < ATTENTION_MS;
    if (sessionId && isLooking) connection.tell('session.seen', { sessionId });
  }, [sessionId, news]);
}
