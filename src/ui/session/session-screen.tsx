import { useEffect, useMemo, type ReactNode } from 'react';
import { Empty } from '../controls/empty.tsx';
import { Link } from '../controls/link.tsx';
import { onDemand } from '../controls/on-demand.tsx';
import { ScreenHeader } from '../controls/screen-header.tsx';
import { baseName } from '../paths.ts';
import { boundKey, LOCAL } from '../state/computers.ts';
import { connection, sessions, useMay } from '../state/daemon.ts';
import { useEngine, useEngineStatus } from '../state/engines.ts';
import { isPhone, isVisible } from '../state/media.ts';
import { useSeen } from '../state/notifications.ts';
import type { Panel } from '../state/route.ts';
import { Place, useSessionView } from '../state/session-views.ts';
import { useStore } from '../state/use-store.ts';
import { Awaiting } from '../timeline/awaiting.ts';
import { Dock } from './dock.tsx';
import { SessionActions } from './session-actions.tsx';
import { SessionTimeline } from './session-timeline.tsx';

const SidePanel = onDemand(async () => (await import('../panel/side-panel.tsx')).SidePanel);

export function SessionScreen({
  sessionId,
  panel,
}: {
  sessionId: string;
  panel: Panel | undefined;
}): ReactNode {
  const view = useSessionView(sessionId);
  const error = useStore(view.error);
  const detail = useStore(view.detail);
  const listed = useStore(sessions, (all) => all?.find((one) => one.sessionId === sessionId));
  const session = detail?.session ?? listed;
  const engine = useEngine(session?.engine);
  const covered = useStore(isPhone) && panel !== undefined;
  const isOwner = useMay('own');
  const status = useEngineStatus(
    isOwner ? session?.engine : undefined,
    isOwner ? session?.accountId : undefined,
  );
  const isOnline = useStore(connection.status, ({ state }) => state === 'online');
  const catchingUp = !useStore(view.upToDate) && isOnline && boundKey !== LOCAL;
  useSeen(isOwner ? detail : undefined);
  const seen = useStore(isVisible) && isOnline && isOwner && session?.unread;
  useEffect(() => {
    if (seen) connection.tell('session.organize', { sessionId, unread: false });
  }, [seen, sessionId]);
  const cwd = session?.cwd ?? '';
  const awaiting = useMemo(() => detail?.approvals.map(({ rowId }) => rowId) ?? [], [detail]);
  const place = useMemo(() => ({ timeline: { sessionId }, cwd }), [sessionId, cwd]);

  return (
    <Place value={place}>
      <Awaiting value={awaiting}>
        <main inert={covered} className="flex min-w-0 flex-1 flex-col">
          <ScreenHeader>
            <div className="flex min-w-0 flex-1 gap-x-3 max-md:flex-col md:items-baseline md:pl-1">
              <h1 className="truncate text-sm font-semibold">{session?.title || 'Session'}</h1>
              {session && (
                <p title={cwd} className="shrink-0 truncate text-xs text-muted md:max-w-1/2">
                  {[
                    baseName(cwd),
                    engine?.label,
                    status?.state === 'ready' && `paid by ${status.payer}`,
                    catchingUp && 'Catching up…',
                    isOnline && detail?.present && `Here: ${detail.present.join(', ')}`,
                  ]
                    .filter(Boolean)
                    .join(' · ')}
                </p>
              )}
            </div>
            {session && isOwner && <SessionActions session={session} />}
          </ScreenHeader>
          {error ? (
            <Empty title="This session cannot be shown">
              <p className="mb-3">
                {error.code === 'not-found' ? 'It may have been deleted.' : error.message}
              </p>
              <Link href="/new" className="button text-ink">
                New session
              </Link>
            </Empty>
          ) : (
            <>
              <SessionTimeline view={view} session={session} outbox={detail?.outbox} />
              <Dock sessionId={sessionId} view={view} session={session} detail={detail} />
            </>
          )}
        </main>
        {panel && <SidePanel panel={panel} view={view} />}
      </Awaiting>
    </Place>
  );
}
