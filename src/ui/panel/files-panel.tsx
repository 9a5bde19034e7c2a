import { ChevronDown, ChevronRight, File } from 'lucide-react';
import { use, useState, type ReactNode } from 'react';
import { Store } from '../../client/store.ts';
import { ChoiceList, fileOption } from '../controls/choice-list.tsx';
import { Empty } from '../controls/empty.tsx';
import { Failure } from '../controls/failure.tsx';
import { Link } from '../controls/link.tsx';
import { useChoices } from '../controls/use-choices.ts';
import { isTouch } from '../state/media.ts';
import { closePanel, navigate, sessionHref } from '../state/route.ts';
import { Place } from '../state/session-views.ts';
import { useFoundFiles } from '../state/use-found-files.ts';
import { useQuery } from '../state/use-query.ts';
import { useStore } from '../state/use-store.ts';
import { counted } from '../wording.ts';
import { PanelFrame } from './panel-frame.tsx';
import { useRefreshing } from './use-refreshing.ts';

const MOST_ENTRIES = 1000;

/** They stay open while a file is looked at. */
const openFolders = new Store<readonly string[]>([]);

export function FilesPanel(): ReactNode {
  const {
    cwd,
    timeline: { sessionId },
  } = use(Place);
  const [text, setText] = useState('');
  const found = useFoundFiles(cwd, text);
  const paths = text ? found : [];
  const choices = useChoices(
    text,
    paths.map((file) => () => navigate(sessionHref(sessionId, { file }))),
  );
  return (
    <PanelFrame title="Files">
      <div className="p-2" onKeyDown={({ key }) => key === 'Escape' && closePanel()}>
        <input
          autoFocus={!isTouch.get()}
          aria-label="Find a file"
          placeholder="Find a file"
          autoCapitalize="none"
          maxLength={200}
          value={text}
          onChange={({ target }) => setText(target.value)}
          className="field"
          {...choices.field}
        />
      </div>
      <ChoiceList
        label="Files found"
        choices={choices}
        options={paths.map(fileOption)}
        className="px-2 pb-2"
      />
      {text && paths.length === 0 && <Empty>No file matches.</Empty>}
      {!text && (
        <div tabIndex={0} className="scroller flex-1 px-2 pb-2">
          <Folder path="." />
        </div>
      )}
    </PanelFrame>
  );
}

function Folder({ path }: { path: string }): ReactNode {
  const { sessionId } = use(Place).timeline;
  const {
    result: { entries } = { entries: [] },
    error,
    refresh,
  } = useQuery('file.list', {
    sessionId,
    path,
  });
  useRefreshing(refresh);
  const open = useStore(openFolders);
  return (
    <ul className={path === '.' ? undefined : 'ml-4 border-l pl-1'}>
      {entries.slice(0, MOST_ENTRIES).map(({ name, isFolder }) => {
        const inner = path === '.' ? name : `${path}/${name}`;
        const isOpen = open.includes(inner);
        const toggle = (): void =>
          openFolders.set(isOpen ? open.filter((one) => one !== inner) : [...open, inner]);
        return (
          <li key={name}>
            {isFolder ? (
              <button type="button" aria-expanded={isOpen} className="line" onClick={toggle}>
                {isOpen ? (
                  <ChevronDown className="text-muted" />
                ) : (
                  <ChevronRight className="text-muted" />
                )}{' '}
                {name}
              </button>
            ) : (
              <Link href={sessionHref(sessionId, { file: inner })} className="line">
                <File className="text-muted" /> {name}
              </Link>
            )}
            {isFolder && isOpen && <Folder path={inner} />}
          </li>
        );
      })}
      {entries.length > MOST_ENTRIES && (
        <li className="px-2 text-xs text-muted">
          {counted(entries.length - MOST_ENTRIES, 'more file')}. Find them by name.
        </li>
      )}
      {error && (
        <li>
          <Failure>{error}</Failure>
        </li>
      )}
    </ul>
  );
}
