import { useEffect, type ReactNode } from 'react';
import { onDemand } from './controls/on-demand.tsx';
import { Toast } from './controls/toast.tsx';
import { NewSession } from './new-session/new-session.tsx';
import { SessionScreen } from './session/session-screen.tsx';
import { needsMe } from './sidebar/entries.ts';
import { Sidebar } from './sidebar/sidebar.tsx';
import { boundKey, computerOf } from './state/computers.ts';
import { connection, everySession } from './state/daemon.ts';
import { dialog } from './state/dialog.ts';
import { isPhone, isWide } from './state/media.ts';
import { sidebarShown } from './state/preferences.ts';
import { route } from './state/route.ts';
import { offeredLink } from './state/sign-in.ts';
import { useStore } from './state/use-store.ts';

const Settings = onDemand(async () => (await import('./settings/settings.tsx')).Settings);
const KeyList = onDemand(async () => (await import('./settings/key-list.tsx')).KeyList);

const Palette = onDemand(async () => (await import('./palette/palette.tsx')).Palette);

const PairScreen = onDemand(async () => (await import('./remote/pair-screen.tsx')).PairScreen);

export function App(): ReactNode {
  const closed = useStore(connection.status, ({ state }) => state === 'closed');
  const offered = useStore(offeredLink);
  const openDialog = useStore(dialog);
  return (
    <div className="flex screen">
      {closed || offered !== undefined ? (
        <PairScreen key={offered} offered={offered ?? ''} onlyWayIn={closed} />
      ) : (
        <Columns />
      )}
      {openDialog === 'settings' && <Settings />}
      {openDialog === 'keys' && <KeyList />}
      {(openDialog === 'palette' || openDialog === 'find') && (
        <Palette inSession={openDialog === 'find'} />
      )}
      <Toast />
      <WindowTitle />
    </div>
  );
}

function Columns(): ReactNode {
  const here = useStore(route);
  const phone = useStore(isPhone);
  const wide = useStore(isWide);
  const wanted = useStore(sidebarShown);
  if (phone && here.screen === 'home') return <Sidebar />;

  const shared = computerOf(boundKey)?.sessionId;
  const crowded = phone || (!wide && here.screen === 'session' && here.panel);
  return (
    <>
      {wanted && !crowded && <Sidebar />}
      {here.screen === 'session' ? (
        <SessionScreen key={here.sessionId} sessionId={here.sessionId} panel={here.panel} />
      ) : shared ? (
        <SessionScreen sessionId={shared} panel={undefined} />
      ) : (
        <NewSession key={here.cwd} folder={here.cwd} />
      )}
    </>
  );
}

function WindowTitle(): ReactNode {
  const openId = useStore(route, (here) => here.screen === 'session' && here.sessionId);
  const count = useStore(
    everySession,
    (all = []) => all.filter(({ session }) => needsMe(session)).length,
  );
  const open = useStore(
    everySession,
    (all) => all?.find(({ session }) => session.sessionId === openId)?.session.title,
  );
  useEffect(() => {
    document.title = `${count ? `(${count}) ` : ''}${open ? `${open} · ` : ''}Reins`;
    // Only an installed app has an icon to put it on.
    navigator.setAppBadge?.(count).catch(() => undefined);
  }, [count, open]);
  return null;
}
