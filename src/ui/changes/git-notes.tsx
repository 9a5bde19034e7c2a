/** What the Uncommitted tab has to say besides its diffs, each with its way forward. */
import { X } from 'lucide-react';
import { use, type ReactNode } from 'react';
import type { GitOperation, Uncommitted } from '../../protocol/changes.ts';
import { Failure } from '../controls/failure.tsx';
import { IconButton } from '../controls/icon-button.tsx';
import { Revealed } from '../controls/revealed.tsx';
import { act, send, useMay } from '../state/daemon.ts';
import { preference } from '../state/preferences.ts';
import { toggleTool } from '../state/route.ts';
import { Place } from '../state/session-views.ts';
import { useStore } from '../state/use-store.ts';
import { counted } from '../wording.ts';
import type { GitActions, GitFailure } from './use-git-actions.ts';

const operations: Record<GitOperation['kind'], { name: string; next: string }> = {
  merge: { name: 'A merge', next: 'Commit to finish it.' },
  rebase: { name: 'A rebase', next: 'Run “git rebase --continue” to go on.' },
  'cherry-pick': { name: 'A cherry-pick', next: 'Commit, or run “git cherry-pick --continue”.' },
  revert: { name: 'A revert', next: 'Commit, or run “git revert --continue”.' },
  am: { name: 'A “git am” session', next: 'Run “git am --continue” to go on.' },
  bisect: { name: 'A bisect', next: 'Run “git bisect reset” to end it.' },
};

const dismissedDiscard = preference('dismissed-discard', '');

interface Props {
  changes: Uncommitted;
  actions: GitActions;
  onTrusted: () => void;
}

export function GitNotes({ changes, actions, onTrusted }: Props): ReactNode {
  const { cwd, timeline } = use(Place);
  const { operation, files, repositories, skipsFilters, lastDiscard } = changes;
  const { failure } = actions;
  const dismissed = useStore(dismissedDiscard);
  const conflicts = files.filter(({ conflicted }) => conflicted).length;
  const trust = (
    <Remedy onClick={() => act('project.trust', { cwd, trusted: true }, onTrusted)}>
      Trust this folder
    </Remedy>
  );
  return (
    <div className="scroller flex max-h-[40dvh] shrink-0 flex-col divide-y border-t empty:hidden">
      {failure && (
        <Note
          onDismiss={actions.dismiss}
          buttons={
            failure.error.code === 'untrusted' ? (
              trust
            ) : (
              <GitRemedy failure={failure} changes={changes} actions={actions} />
            )
          }
        >
          <div tabIndex={0} className="scroller max-h-32">
            <Failure>{failure.error.message}</Failure>
          </div>
        </Note>
      )}
      {(operation || conflicts > 0) && <Note>{progressOf(operation, conflicts)}</Note>}
      {repositories.map(({ path, kind }) => (
        <Note key={path}>
          <Revealed text={path} />{' '}
          {kind === 'nested'
            ? 'is a repository of its own. A commit here leaves it out.'
            : 'is a submodule with uncommitted work inside. A commit here leaves that out.'}
        </Note>
      ))}
      {skipsFilters && failure?.error.code !== 'untrusted' && (
        <Note buttons={trust}>
          This repository has its own filters. Until you trust it they do not run, so unchanged
          files may be listed.
        </Note>
      )}
      {lastDiscard && lastDiscard.discardId !== dismissed && (
        <Note
          onDismiss={() => dismissedDiscard.set(lastDiscard.discardId)}
          buttons={
            <Remedy
              disabled={actions.running !== undefined}
              onClick={() =>
                actions.run('git.undoDiscard', {
                  sessionId: timeline.sessionId,
                  discardId: lastDiscard.discardId,
                })
              }
            >
              Undo
            </Remedy>
          }
        >
          Discarded changes to <Revealed text={lastDiscard.paths.join(', ')} />
          {lastDiscard.count > lastDiscard.paths.length && ' and more'}.
        </Note>
      )}
    </div>
  );
}

function progressOf(operation: GitOperation | undefined, conflicts: number): string {
  const words = operation && operations[operation.kind];
  const next =
    conflicts > 0
      ? `Resolve the conflicts in ${counted(conflicts, 'file')}, and stage each when it is done.`
      : words?.next;
  return words ? `${words.name} is in progress. ${next}` : (next ?? '');
}

/** Reins's own refusals say what to do. These are for what git itself turned down. */
function GitRemedy({
  failure: { action, error },
  changes: { branch },
  actions,
}: Omit<Props, 'onTrusted'> & { failure: GitFailure }): ReactNode {
  const { sessionId } = use(Place).timeline;
  const hasTerminal = useMay('terminal');
  if (error.code !== 'git') return null;
  if (action === 'git.push' && branch.behind > 0)
    return (
      <Remedy onClick={() => actions.run('git.pull', { sessionId })}>
        Pull {counted(branch.behind, 'commit')}
      </Remedy>
    );
  function askAgent(): void {
    send({
      sessionId,
      text: `My commit failed. Fix the cause, but do not commit.\n\n${error.message}`,
    });
    actions.dismiss();
  }
  return (
    <>
      {action === 'git.commit' && <Remedy onClick={askAgent}>Ask the agent to fix it</Remedy>}
      {hasTerminal && <Remedy onClick={() => toggleTool('terminal')}>Open the terminal</Remedy>}
    </>
  );
}

function Note(props: {
  children: ReactNode;
  buttons?: ReactNode;
  onDismiss?: () => void;
}): ReactNode {
  return (
    <div className="flex shrink-0 flex-wrap items-center justify-end gap-x-2 gap-y-1 bg-side py-1.5 pr-2 pl-3 text-sm">
      <div className="min-w-0 flex-1 basis-44 py-0.5 wrap-anywhere">{props.children}</div>
      <div className="flex flex-wrap items-center justify-end gap-1 empty:hidden">
        {props.buttons}
        {props.onDismiss && <IconButton icon={X} label="Dismiss" onClick={props.onDismiss} />}
      </div>
    </div>
  );
}

function Remedy(props: {
  children: ReactNode;
  disabled?: boolean;
  onClick: () => void;
}): ReactNode {
  return <button type="button" className="button" {...props} />;
}
