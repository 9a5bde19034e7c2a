import { GitBranch } from 'lucide-react';
import { use, useState, type ReactNode } from 'react';
import type { Branch, ChangedFile } from '../../protocol/changes.ts';
import { draftOf } from '../composer/draft.ts';
import { Failure } from '../controls/failure.tsx';
import { act } from '../state/daemon.ts';
import { Place } from '../state/session-views.ts';
import { useCall } from '../state/use-call.ts';
import { useQuery } from '../state/use-query.ts';
import { useStore } from '../state/use-store.ts';
import { counted } from '../wording.ts';

export function CommitBar({
  branch,
  files,
  onChanged,
}: {
  branch: Branch;
  files: ChangedFile[];
  onChanged: () => void;
}): ReactNode {
  const {
    cwd,
    timeline: { sessionId },
  } = use(Place);
  const draft = draftOf(`commit ${sessionId}`).text;
  const message = useStore(draft);
  const commit = useCall('git.commit', () => {
    draft.set('');
    onChanged();
  });
  const push = useCall('git.push', onChanged);
  const [last, setLast] = useState<'commit' | 'push'>('commit');
  const { error } = { commit, push }[last];
  const project = useQuery('project.inspect', error ? { cwd } : undefined);
  const staged = files.filter((file) => file.staged).length;
  return (
    <div className="flex shrink-0 flex-col gap-2 border-t p-2">
      <div tabIndex={error ? 0 : -1} className="scroller max-h-32 px-1 empty:hidden">
        <Failure>{error}</Failure>
      </div>
      {files.length > 0 && (
        <textarea
          aria-label="Commit message"
          placeholder="Commit message"
          value={message}
          onChange={({ target }) => draft.set(target.value)}
          className="field field-sizing-content max-h-32 resize-none max-md:py-2.5"
        />
      )}
      <div className="flex flex-wrap items-center gap-2">
        <p
          role="status"
          className="flex min-h-control min-w-0 flex-1 items-center gap-1.5 pl-1 text-xs text-muted"
        >
          <GitBranch />{' '}
          <span className="truncate">
            {branch.name ?? 'No branch'}
            {commit.result && ` · committed ${commit.result.commit}`}
          </span>
        </p>
        {project.result && !project.result.trusted && (
          <button
            type="button"
            className="button"
            onClick={() => act('project.trust', { cwd, trusted: true }, project.refresh)}
          >
            Trust this folder
          </button>
        )}
        {branch.hasRemote && branch.unpushed > 0 && (
          <button
            type="button"
            disabled={push.busy}
            className="button"
            onClick={() => {
              setLast('push');
              push.call({ sessionId });
            }}
          >
            Push {counted(branch.unpushed, 'commit')}
          </button>
        )}
        {files.length > 0 && (
          <button
            type="button"
            disabled={commit.busy || !message.trim()}
            className="button"
            onClick={() => {
              setLast('commit');
              commit.call({ sessionId, message, all: staged === 0 });
            }}
          >
            Commit {staged ? `${staged} staged` : 'all'}
          </button>
        )}
      </div>
    </div>
  );
}
