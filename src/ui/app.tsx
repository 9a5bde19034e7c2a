import { useEffect, type ReactNode } from 'react';
import { Empty } from './controls/empty.tsx';
import { onDemand } from './controls/on-demand.tsx';
import { Toast } from './controls/toast.tsx';
import { NewSession } from './new-session/new-session.tsx';
import { SessionScreen } from './session/session-screen.tsx';
import { needsMe } from './sidebar/entries.ts';
import { Sidebar } from './sidebar/sidebar.tsx';
import { connection, sessions } from './state/daemon.ts';
import { dialog } from './state/dialog.ts';
import { isPhone, isWide } from './state/media.ts';
import { sidebarShown } from './state/preferences.ts';
import { route } from './state/route.ts';
import { useStore } from './state/use-store.ts';

const Settings = onDemand(async () => (await import('./dialogs/settings.tsx')).Settings);
const KeyList = onDemand(async () => (await import('./dialogs/key-list.tsx')).KeyList);

const Palette = onDemand(async () => (await import('./palette/palette.tsx')).Palette);

export function App(): ReactNode {
  const closed = useStore(connection.status, ({ state }) => state === 'closed');
  const openDialog = useStore(dialog);
  return (
    <div className="flex screen">
      {closed ? <SignedOut /> : <Columns />}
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

  const crowded = phone || (!wide && here.screen === 'session' && here.panel);
  return (
    <>
      {wanted && !crowded && <Sidebar />}
      {here.screen === 'session' ? (
        <SessionScreen key={here.sessionId} sessionId={here.sessionId} panel={here.panel} />
      ) : (
        <NewSession key={here.cwd} folder={here.cwd} />
      )}
    </>
  );
}

function SignedOut(): ReactNode {
  return (
    <main className="flex flex-1">
      <Empty title="This browser is not signed in">
        Run <code className="rounded bg-soft px-1 text-ink">reins</code> in a terminal on your
        computer. It opens a window that is.
      </Empty>
    </main>
  );
}

function WindowTitle(): ReactNode {
  const openId = useStore(route, (here) => here.screen === 'session' && here.sessionId);
  const title = useStore(sessions, (all = []) => {
    const count = all.filter(needsMe).length;
    const open = all.find(({ sessionId }) => sessionId === openId)?.title;
    return `${count ? `(${count}) ` : ''}${open ? `${open} · ` : ''}Reins`;
  });
  useEffect(() => {
    document.title = title;
  }, [title]);
  return null;
}
