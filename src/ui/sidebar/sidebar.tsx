import { Keyboard, Plus, Search, Settings, SquarePen } from 'lucide-react';
import { useMemo, useState, type ReactElement, type ReactNode } from 'react';
import { Virtualizer } from 'virtua';
import { Empty } from '../controls/empty.tsx';
import { IconButton } from '../controls/icon-button.tsx';
import { Link } from '../controls/link.tsx';
import { OfflineNote } from '../controls/screen-header.tsx';
import { baseName } from '../paths.ts';
import { sessions } from '../state/daemon.ts';
import { dialog } from '../state/dialog.ts';
import { isPhone } from '../state/media.ts';
import { newSessionHref, route } from '../state/route.ts';
import { useStore } from '../state/use-store.ts';
import { listEntries, type Entry } from './entries.ts';
import { SessionLink } from './session-link.tsx';

/** With fewer sessions than this, a filter is clutter. */
const FILTER_FROM = 10;

export function Sidebar(): ReactNode {
  const phone = useStore(isPhone);
  const many = useStore(sessions, (all = []) => all.length >= FILTER_FROM);
  const [filter, setFilter] = useState('');
  return (
    <nav
      aria-label="Sessions"
      className="flex w-full shrink-0 flex-col md:w-72 md:border-r md:bg-side"
    >
      <div className="bar gap-2 pl-4">
        <img src="/icon.svg" alt="" className="size-5" />
        <span className="flex-1 font-semibold">Reins</span>
        <Link href="/new" className={`button ${phone ? 'accent' : ''}`}>
          <SquarePen /> New session
        </Link>
      </div>
      {phone && <OfflineNote />}
      {many && (
        <label className="relative mx-2 flex items-center">
          <Search className="absolute left-2 size-3.5 text-muted" />
          <input
            type="search"
            aria-label="Filter sessions"
            placeholder="Filter"
            value={filter}
            onChange={({ target }) => setFilter(target.value)}
            className="field border-transparent bg-hover pl-7 md:text-sm"
          />
        </label>
      )}
      <SessionList filter={filter.trim().toLowerCase()} />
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

function SessionList({ filter }: { filter: string }): ReactNode {
  const all = useStore(sessions);
  const openId = useStore(route, (here) =>
    here.screen === 'session' ? here.sessionId : undefined,
  );
  const [expansions, setExpansions] = useState<readonly string[]>([]);
  const entries = useMemo(() => {
    const matching = all?.filter(({ title, cwd }) =>
      `${title} ${baseName(cwd)}`.toLowerCase().includes(filter),
    );
    return listEntries(matching ?? [], { expansions, openId });
  }, [all, filter, expansions, openId]);

  function draw(entry: Entry): ReactElement {
    switch (entry.type) {
      case 'needs-me':
        return (
          <h2 key={entry.key} className="px-2 pt-3 pb-1 text-xs font-medium text-warn">
            Needs you
          </h2>
        );
      case 'project':
        return <ProjectHeading key={entry.key} cwd={entry.cwd} />;
      case 'session':
        return <SessionLink key={entry.key} session={entry.session} open={entry.key === openId} />;
      case 'more':
        return (
          <button
            key={entry.key}
            type="button"
            className="line pl-7 text-xs text-muted"
            onClick={() => setExpansions([...expansions, entry.cwd])}
          >
            Show more ({entry.hidden})
          </button>
        );
    }
  }

  if (!all) return <Empty>Loading sessions…</Empty>;
  if (entries.length === 0)
    return <Empty>{filter ? 'No session matches.' : 'Your sessions will be listed here.'}</Empty>;
  return (
    <div className="scroller flex-1 px-2">
      <Virtualizer data={entries}>{draw}</Virtualizer>
    </div>
  );
}

function ProjectHeading({ cwd }: { cwd: string }): ReactNode {
  const label = `New session in ${baseName(cwd)}`;
  return (
    <div className="group flex items-center pt-2 pl-2">
      <h2 title={cwd} className="flex-1 truncate text-xs font-medium text-muted">
        {baseName(cwd)}
      </h2>
      <Link
        href={newSessionHref(cwd)}
        aria-label={label}
        title={label}
        className="button quiet icon group-hover:opacity-100 focus-visible:opacity-100 pointer-fine:opacity-0"
      >
        <Plus />
      </Link>
    </div>
  );
}
