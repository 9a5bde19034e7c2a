import { ChevronLeft, PanelLeft, WifiOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { MOD } from '../keys.ts';
import { boundKey, LOCAL } from '../state/computers.ts';
import { connection, mismatch } from '../state/daemon.ts';
import { isPhone } from '../state/media.ts';
import { sidebarShown } from '../state/preferences.ts';
import { goBack } from '../state/route.ts';
import { useStore } from '../state/use-store.ts';
import { IconButton } from './icon-button.tsx';
import { VersionNote } from './version-note.tsx';

/** The top of the middle column, with the way to the session list. */
export function ScreenHeader({ children }: { children?: ReactNode }): ReactNode {
  const phone = useStore(isPhone);
  const shown = useStore(sidebarShown);
  return (
    <>
      <header className={`bar ${children ? 'border-b' : ''}`}>
        {phone ? (
          <IconButton icon={ChevronLeft} label="Sessions" onClick={() => goBack('/')} />
        ) : (
          <IconButton
            icon={PanelLeft}
            label={`${shown ? 'Hide' : 'Show'} sidebar (${MOD}+B)`}
            onClick={() => sidebarShown.set(!shown)}
          />
        )}
        {children}
      </header>
      <OfflineNote />
    </>
  );
}

export function OfflineNote(): ReactNode {
  const offline = useStore(connection.status, (status) => {
    if (status.state !== 'offline') return undefined;
    if (boundKey === LOCAL)
      return 'Reconnecting to your computer. If Reins has quit, start it again.';
    return status.reason ?? 'Reconnecting to your computer.';
  });
  const awaitsUpdate = useStore(mismatch, (found) => found?.mustWait === true);
  return (
    <div role="status" className="shrink-0">
      <VersionNote />
      {offline && !awaitsUpdate && (
        <p className="flex items-center justify-center gap-2 bg-warn-soft px-4 py-1.5 text-sm text-warn">
          <WifiOff />
          {offline}
        </p>
      )}
    </div>
  );
}
