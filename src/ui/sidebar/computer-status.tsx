import type { ReactNode } from 'react';
import { Link } from '../controls/link.tsx';
import { hrefOn } from '../state/computers.ts';
import type { Daemon } from '../state/daemon.ts';
import { useStore } from '../state/use-store.ts';

/** Leads to a new session on that computer, which may have no project to start from yet. */
export function ComputerStatus({ daemon }: { daemon: Daemon }): ReactNode {
  const status = useStore(daemon.connection.status);
  const upToDate = useStore(daemon.sessions.upToDate);
  const away = status.state === 'offline' ? (status.reason ?? 'Reconnecting…') : 'Connecting…';
  return (
    <Link href={hrefOn(daemon.key, '/new')} className="line mx-2 w-auto text-xs text-muted">
      <span className={`mx-0.5 size-2 shrink-0 rounded-full ${upToDate ? 'bg-good' : 'bg-warn'}`} />
      <span className="max-w-1/2 shrink-0 truncate font-medium">{daemon.name}</span>
      <span role="status">
        {upToDate ? 'Up to date' : status.state === 'online' ? 'Connected, catching up…' : away}
      </span>
    </Link>
  );
}
