import { memo, type ReactNode } from 'react';
import type { Session, SessionStatus } from '../../protocol/sessions.ts';
import { Link } from '../controls/link.tsx';
import { baseName } from '../paths.ts';
import { now } from '../state/clock.ts';
import { hrefOn } from '../state/computers.ts';
import { useEngine } from '../state/engines.ts';
import { sessionHref } from '../state/route.ts';
import { useStore } from '../state/use-store.ts';
import { age, WAITS_IN_TERMINAL } from '../wording.ts';

const dots: Record<SessionStatus | 'unread' | 'terminal', { label: string; look: string }> = {
  idle: { label: 'Idle', look: 'border border-line-strong' },
  unread: { label: 'Unread', look: 'bg-link' },
  working: { label: 'Working', look: 'animate-pulse bg-good' },
  stopping: { label: 'Stopping', look: 'animate-pulse bg-muted' },
  waiting: { label: 'Waiting for you', look: 'bg-warn' },
  terminal: { label: WAITS_IN_TERMINAL, look: 'border-2 border-warn' },
  failed: { label: 'Failed', look: 'bg-bad' },
};

export const SessionLink = memo(function SessionLink({
  session,
  on,
  open,
}: {
  session: Session;
  /** The key of its computer. */
  on: string;
  open: boolean;
}): ReactNode {
  const { sessionId, status, cwd } = session;
  const title = session.title || 'New session';
  const engine = useEngine(session.engine);
  const isUnread = session.unread && !open;
  const since = useStore(now, (time) => age(time - session.updatedAt));
  const state = session.inTerminal && status === 'waiting' ? 'terminal' : status;
  const dot = dots[isUnread && state === 'idle' ? 'unread' : state];
  return (
    <Link
      href={hrefOn(on, sessionHref(sessionId))}
      aria-current={open ? 'page' : undefined}
      title={`${title} · ${baseName(cwd)}`}
      className="line py-1.5"
    >
      <span
        role="img"
        aria-label={dot.label}
        className={`mx-0.5 size-2 shrink-0 rounded-full ${dot.look}`}
      />
      <span className={`flex-1 truncate max-md:text-base ${isUnread ? 'font-semibold' : ''}`}>
        {title}
      </span>
      <span className="text-xs text-muted">
        {state === 'terminal' ? 'in a terminal' : engine?.label}
      </span>
      <span className="min-w-6 text-right text-xs text-muted tabular-nums">{since}</span>
    </Link>
  );
});
