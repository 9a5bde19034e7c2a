import { ChevronsDownUp, ChevronsUpDown, Columns2, Rows2 } from 'lucide-react';
import { use, useEffect, useEffectEvent, useMemo, useState, type ReactNode } from 'react';
import type { ChangedFile, Scope, Uncommitted } from '../../protocol/changes.ts';
import type { Params } from '../../protocol/methods.ts';
import { CodeLines, type Listing } from '../code/code-lines.tsx';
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
import { counted } from '../wording.ts';
import { ChangedFileHeading } from './changed-file.tsx';
import { UnsentComments, useComments } from './comments.tsx';
import { CommitBar } from './commit-bar.tsx';
import { DiscardDialog } from './discard-dialog.tsx';
import { GitNotes } from './git-notes.tsx';
import { sectionsOf } from './sections.ts';
import { useGitActions } from './use-git-actions.ts';
import { useGitState } from './use-git-state.ts';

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
  const [folded, setFolded] = useState<ReadonlySet<string>>(new Set());
  const [discarding, setDiscarding] = useState<Params<'git.discard'>>();
  const scope = scopes[name];
  const query = useQuery('changes.get', { sessionId, scope, paths: asked });
  const { result: latest, error, refresh } = query;
  useRefreshing(refresh);
  // While a long diff is fetched the others stay, and so does the place in them.
  const [last, setLast] = useState({ scope, result: latest });
  if (latest && latest !== last.result) setLast({ scope, result: latest });
  const result = latest ?? (last.scope === scope && !error ? last.result : undefined);
  const uncommitted = scope === 'tree' ? (result as Uncommitted | undefined) : undefined;

  const watched = useGitState(sessionId, scope === 'tree');
  const actions = useGitActions(watched, refresh);
  const { run } = actions;
  const catchUp = useEffectEvent(() => {
    const { state } = watched;
    if (state?.digest !== result?.digest || state?.context !== result?.context) refresh();
  });
  useEffect(() => {
    if (watched.state !== undefined) catchUp();
  }, [watched.state]);

  const sections = useMemo(() => (result ? sectionsOf(result) : []), [result]);
  const listings = useMemo(
    () =>
      sections.flatMap(({ title, isStaged, files }): Listing[] => {
        const listFile = (file: ChangedFile): Listing => {
          const { path, movedTo } = file;
          const isOpen = !folded.has(path);
          const target = { sessionId, paths: movedTo ? [path, movedTo] : [path] };
          const staging = uncommitted && {
            isStaged,
            onStage: () => run('git.stage', { ...target, staged: !isStaged }),
            onDiscard: () =>
              setDiscarding({
                ...target,
                keepStaged: !isStaged,
                digest: file.digest ?? uncommitted.digest,
              }),
          };
          const heading = (
            <ChangedFileHeading
              file={file}
              isOpen={isOpen}
              onToggle={() => setFolded(folded.symmetricDifference(new Set([path])))}
              onAsk={() => setAsked((all) => [...all.slice(-20), path])}
              staging={staging}
            />
          );
          return listingOf(isOpen ? file : { ...file, hunks: undefined }, heading);
        };
        const heading = <h3 className="px-3 pt-3 pb-1 text-xs font-medium text-muted">{title}</h3>;
        return [...(title ? [{ path: '', heading, lines: [] }] : []), ...files.map(listFile)];
      }),
    [sections, folded, sessionId, uncommitted, run],
  );
  const comments = useComments(sessionId, listings);
  const isUnfinished = uncommitted?.operation || uncommitted?.repositories.length;

  return (
    <PanelFrame title="Changes" note={result && <Total files={result.files} />} wide={split}>
      <div className="flex items-center px-2 py-1">
        <Tabs
          label="Which changes"
          names={Object.keys(scopes) as (typeof name)[]}
          chosen={name}
          onChoose={(next) => chosenScope.set(next)}
        />
        <IconButton
          className="ml-auto"
          icon={folded.size ? ChevronsUpDown : ChevronsDownUp}
          label={folded.size ? 'Open all' : 'Fold all'}
          onClick={() => {
            const paths = sections.flatMap(({ files }) => files.map(({ path }) => path));
            setFolded(new Set(folded.size ? [] : paths));
          }}
        />
        {!phone && (
          <IconButton
            icon={split ? Rows2 : Columns2}
            label={split ? 'Unified view' : 'Split view'}
            onClick={() => prefersSplit.set(!split)}
          />
        )}
      </div>
      {listings.length > 0 && (
        <CodeLines
          key={scope}
          label="Diff"
          listings={listings}
          split={split}
          commenting={comments}
        />
      )}
      {listings.length === 0 && result && (
        <Empty>
          {isUnfinished ? 'No file here differs from the last commit.' : nothing[scope]}
        </Empty>
      )}
      {!result && <Empty>{error ?? 'Comparing…'}</Empty>}
      {error && asked.length > 0 && (
        <button type="button" className="button m-3" onClick={() => setAsked([])}>
          Back to the list
        </button>
      )}
      <UnsentComments sessionId={sessionId} comments={comments} />
      {uncommitted && (
        <>
          <GitNotes changes={uncommitted} actions={actions} onTrusted={() => void watched.look()} />
          <CommitBar changes={uncommitted} actions={actions} />
        </>
      )}
      {discarding && (
        <DiscardDialog
          request={discarding}
          onDiscard={(request) => run('git.discard', request)}
          onClose={() => setDiscarding(undefined)}
        />
      )}
    </PanelFrame>
  );
}

function Total({ files }: { files: ChangedFile[] }): ReactNode {
  const unreadCount = files.filter(({ unread }) => unread).length;
  return (
    <>
      <LineCounts files={files} />
      {unreadCount > 0 && (
        <span className="ml-2 text-xs text-muted">{counted(unreadCount, 'file')} not counted</span>
      )}
    </>
  );
}
