import { GitBranch } from 'lucide-react';
import { use, useEffect, useState, type ReactNode } from 'react';
import type { Uncommitted } from '../../protocol/changes.ts';
import { draftOf } from '../composer/draft.ts';
import { Place } from '../state/session-views.ts';
import { showToast } from '../state/toast.ts';
import { useStore } from '../state/use-store.ts';
import { counted } from '../wording.ts';
import type { GitActions } from './use-git-actions.ts';

interface Props {
  changes: Uncommitted;
  actions: GitActions;
}

export function CommitBar({ changes, actions }: Props): ReactNode {
  const { sessionId } = use(Place).timeline;
  const { branch, files, parts, operation, digest } = changes;
  const draft = draftOf(`commit ${sessionId}`).text;
  const message = useStore(draft);
  const [committed, setCommitted] = useState<string>();
  const prepared = operation?.message;
  useEffect(() => {
    if (!prepared || draft.get()) return;
    draft.set(prepared);
    return () => {
      if (draft.get() === prepared) draft.set('');
    };
  }, [draft, prepared]);

  // A merge is worth a commit even if it changes no file.
  const canCommit = files.length > 0 || operation?.kind === 'merge';
  const isBusy = actions.running !== undefined;
  function commit(): void {
    actions.run('git.commit', { sessionId, message, all: !parts, digest }, (result) => {
      draft.set('');
      setCommitted(result.commit);
      if (result.changedByHooks.length > 0)
        showToast(`Your hooks changed ${result.changedByHooks.join(', ')} in this commit.`);
    });
  }
  return (
    <div className="flex shrink-0 flex-col gap-2 border-t p-2">
      {canCommit && (
        <textarea
          aria-label="Commit message"
          placeholder="Commit message"
          value={message}
          onChange={({ target }) => draft.set(target.value)}
          className="field field-sizing-content max-h-32 resize-none max-md:py-2.5"
        />
      )}
      <div className="flex flex-wrap items-center justify-end gap-2">
        <p
          role="status"
          className="flex min-h-control min-w-0 flex-auto items-center gap-1.5 pl-1 text-xs text-muted"
        >
          <GitBranch />{' '}
          <span className="truncate">
            {branch.name ?? 'No branch'}
            {branch.pushesTo && branch.unpushed > 0 && ` → ${branch.pushesTo}`}
            {branch.behind > 0 && ` · ${branch.behind} behind`}
            {committed && ` · committed ${committed}`}
          </span>
        </p>
        {branch.pushesTo && branch.unpushed > 0 && (
          <button
            type="button"
            disabled={isBusy}
            className="button"
            onClick={() => actions.run('git.push', { sessionId })}
          >
            Push {counted(branch.unpushed, 'commit')}
          </button>
        )}
        {canCommit && (
          <button
            type="button"
            disabled={isBusy || !message.trim() || files.some(({ conflicted }) => conflicted)}
            className="button"
            onClick={commit}
          >
            {commitLabel(changes)}
          </button>
        )}
      </div>
    </div>
  );
}

function commitLabel({ files, parts }: Uncommitted): string {
  if (parts) return `Commit ${parts.staged.length} staged`;
  return files.length > 0 ? 'Commit all' : 'Commit the merge';
}
