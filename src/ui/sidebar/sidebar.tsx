import { Keyboard, Plus, Search, Settings, SquarePen } from 'lucide-react';
import { useMemo, useState, type ReactElement, type ReactNode } from 'react';
import { Virtualizer } from 'virtua';
import { Empty } from '../controls/empty.tsx';
import { IconButton } from '../controls/icon-button.tsx';
import { Link } from '../controls/link.tsx';
import { OfflineNote } from '../controls/screen-header.tsx';
import { VersionNote } from '../controls/version-note.tsx';
import { MOD } from '../keys.ts';
import { IndexingNote } from '../palette/indexing-note.tsx';
import { baseName } from '../paths.ts';
import { boundKey, computerKeys, computerOf, hrefOn, LOCAL } from '../state/computers.ts';
import { daemons, everySession, useMay, type Daemon } from '../state/daemon.ts';
import { dialog } from '../state/dialog.ts';
import { isPhone } from '../state/media.ts';
import { newSessionHref, route } from '../state/route.ts';
import { useStore } from '../state/use-store.ts';
import { BindingLimit } from './binding-limit.tsx';
import { ComputerStatus } from './computer-status.tsx';
import { listEntries, type Entry } from './entries.ts';
import { SessionLink } from './session-link.tsx';

export function Sidebar(): ReactNode {
  const phone = useStore(isPhone);
  const isOwner = useMay('own');
  return (
    <nav
      aria-label="Sessions"
      className="flex w-full shrink-0 flex-col md:w-72 md:border-r md:bg-side"
    >
      <div className="bar gap-2 pl-4">
        <img src="/icon.svg" alt="" className="size-5" />
        <span className="flex-1 font-semibold">Reins</span>
        {isOwner && (
          <Link href="/new" className={`button ${phone ? 'accent' : ''}`}>
            <SquarePen /> New session{' '}
          </Link>
        )}
      </div>
      {phone && (boundKey === LOCAL ? <OfflineNote /> : <VersionNote />)}
      {isOwner && (
        <button
          type="button"
          className="line mx-2 w-auto text-muted"
          onClick={() => dialog.set('palette')}
        >
          <Search /> <span className="flex-1">Search</span>
          {!phone && <kbd>{MOD} K</kbd>}
        </button>
      )}
      <SessionList />
      <IndexingNote />
      <BindingLimit />
      {computerKeys.some((key) => key !== LOCAL) &&
        daemons.map((daemon) => <ComputerStatus key={daemon.key} daemon={daemon} />)}
      <div className="bar justify-between">
        <button type="button" className="button quiet" onClick={() => dialog.set('settings')}>
          <Settings /> Settings
        </button>
        {!phone && (
          <IconButton icon={Keyboard} label="Keys (?)" onClick={() => dialog.set('keys')} />
        )}
      </div>
    </nav>
  );
}

function SessionList(): ReactNode {
  const all = useStore(everySession);
  const openId = useStore(route, (here) =>
    here.screen === 'session' ? here.sessionId : undefined,
  );
  const [expansions, setExpansions] = useState<readonly string[]>([]);
  const entries = useMemo(
    () => listEntries(all ?? [], { expansions, openId }),
    [all, expansions, openId],
  );

  function draw(entry: Entry): ReactElement {
    switch (entry.type) {
      case 'heading':
        return (
          <h2
            key={entry.key}
            className={`px-2 pt-3 pb-1 text-xs font-medium ${entry.urgent ? 'text-warn' : 'text-muted'}`}
          >
            {entry.text}
          </h2>
        );
      case 'project':
        return <ProjectHeading key={entry.key} cwd={entry.cwd} daemon={entry.daemon} />;
      case 'session':
        return (
          <SessionLink
            key={entry.key}
            session={entry.session}
            on={entry.daemon.key}
            open={entry.key === `${boundKey} ${openId}`}
          />
        );
      case 'more':
        return (
          <button
            key={entry.key}
            type="button"
            className="line pl-7 text-xs text-muted"
            onClick={() => setExpansions([...expansions, entry.group])}
          >
            {entry.label}
          </button>
        );
    }
  }

  if (!all) return <Empty>Loading sessions…</Empty>;
  if (entries.length === 0) return <Empty>Your sessions will be listed here.</Empty>;
  return (
    <div className="scroller flex-1 px-2">
      <Virtualizer data={entries}>{draw}</Virtualizer>
    </div>
  );
}

function ProjectHeading({ cwd, daemon }: { cwd: string; daemon: Daemon }): ReactNode {
  const label = `New session in ${baseName(cwd)}`;
  return (
    <div className="group flex min-h-9 items-center pt-2 pl-2">
      <h2 title={cwd} className="flex-1 truncate text-xs font-medium text-muted">
        {baseName(cwd)}
        {daemons.length > 1 && ` · ${daemon.name}`}
      </h2>
      {!computerOf(daemon.key)?.sessionId && (
        <Link
          href={hrefOn(daemon.key, newSessionHref(cwd))}
          aria-label={label}
          title={label}
          className="button quiet icon group-hover:opacity-100 focus-visible:opacity-100 pointer-fine:opacity-0"
        >
          <Plus />
        </Link>
      )}
    </div>
  );
}
