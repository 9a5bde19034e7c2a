import { ChevronsDownUp, ChevronsUpDown, Columns2, Rows2 } from 'lucide-react';
import { use, useMemo, useState, type ReactNode } from 'react';
import type { Scope } from '../../protocol/changes.ts';
import { CodeLines } from '../code/code-lines.tsx';
import { listingOf } from '../code/diff.tsx';
import { Empty } from '../controls/empty.tsx';
import { IconButton } from '../controls/icon-button.tsx';
import { Tabs } from '../controls/tabs.tsx';
import { PanelFrame } from '../panel/panel-frame.tsx';
import { useRefreshing } from '../panel/use-refreshing.ts';
import { isPhone } from '../state/media.ts';
import { preference } from '../state/preferences.ts';
import { Place } from '../state/session-views.ts';
import { useQuery } from '../state/use-query.ts';
import { useStore } from '../state/use-store.ts';
import { LineCounts } from '../timeline/step.tsx';
import { ChangedFileHeading } from './changed-file.tsx';
import { commentingIn, SendComments } from './comments.tsx';
import { CommitBar } from './commit-bar.tsx';

const scopes = { 'Last turn': 'turn', Session: 'session', Uncommitted: 'tree' } satisfies Record<
  string,
  Scope
>;
const nothing = {
  turn: 'The last turn in Reins changed no file.',
  session: 'This session has changed no file while in Reins.',
  tree: 'Everything is committed.',
};

const chosenScope = preference<keyof typeof scopes>('scope', 'Uncommitted');
const prefersSplit = preference('split', false);

export function ChangesPanel(): ReactNode {
  const { sessionId } = use(Place).timeline;
  const name = useStore(chosenScope);
  const phone = useStore(isPhone);
  const split = useStore(prefersSplit) && !phone;
  const [asked, setAsked] = useState<string[]>([]);
  const [folded, setFolded] = useState<readonly string[]>([]);
  const scope = scopes[name];
  const {
    result: latest,
    error,
    refresh,
  } = useQuery('changes.get', { sessionId, scope, paths: asked });
  useRefreshing(refresh);
  // While a long diff is fetched the others stay, and so does the place in them.
  const [last, setLast] = useState({ scope, result: latest });
  if (latest && latest !== last.result) setLast({ scope, result: latest });
  const result = latest ?? (last.scope === scope && !error ? last.result : undefined);

  const listings = useMemo(
    () =>
      (result?.files ?? []).map((file) => {
        const { path } = file;
        const isOpen = !folded.includes(path);
        const heading = (
          <ChangedFileHeading
            file={file}
            isOpen={isOpen}
            onToggle={() =>
              setFolded((all) => (isOpen ? [...all, path] : all.filter((one) => one !== path)))
            }
            onAsk={() => setAsked((all) => [...all.slice(-20), path])}
            onChanged={result?.branch && refresh}
          />
        );
        return listingOf(isOpen ? file : { ...file, hunks: undefined }, heading);
      }),
    [result, folded, refresh],
  );

  return (
    <PanelFrame title="Changes" note={result && <LineCounts files={result.files} />} wide={split}>
      <div className="flex items-center px-2 py-1">
        <Tabs
          label="Which changes"
          names={Object.keys(scopes) as (typeof name)[]}
          chosen={name}
          onChoose={(next) => chosenScope.set(next)}
        />
        <IconButton
          className="ml-auto"
          icon={folded.length ? ChevronsUpDown : ChevronsDownUp}
          label={folded.length ? 'Open all' : 'Fold all'}
          onClick={() =>
            setFolded(folded.length ? [] : (result?.files ?? []).map(({ path }) => path))
          }
        />
        {!phone && (
          <IconButton
            icon={split ? Rows2 : Columns2}
            label={split ? 'Unified view' : 'Split view'}
            onClick={() => prefersSplit.set(!split)}
          />
        )}
      </div>
      {listings.length > 0 ? (
        <CodeLines
          key={scope}
          label="Diff"
          listings={listings}
          split={split}
          commenting={commentingIn(sessionId)}
        />
      ) : (
        <Empty>{error ?? (result ? nothing[scope] : 'Comparing…')}</Empty>
      )}
      <SendComments sessionId={sessionId} />
      {result?.branch && (
        <CommitBar branch={result.branch} files={result.files} onChanged={refresh} />
      )}
    </PanelFrame>
  );
}
