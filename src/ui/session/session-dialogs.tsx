import { useState, type ReactNode } from 'react';
import type { Session } from '../../protocol/sessions.ts';
import { Copyable } from '../controls/copyable.tsx';
import { Dialog } from '../controls/dialog.tsx';
import { Failure } from '../controls/failure.tsx';
import { act } from '../state/daemon.ts';
import { useEngine } from '../state/engines.ts';
import { navigate } from '../state/route.ts';
import { useCall } from '../state/use-call.ts';
import { useQuery } from '../state/use-query.ts';

interface Props {
  session: Session;
  onClose: () => void;
}

export function Rename({ session: { sessionId, title: before }, onClose }: Props): ReactNode {
  const [title, setTitle] = useState(before);
  return (
    <Dialog title="Rename" onClose={onClose}>
      <form
        className="flex gap-2"
        action={() => act('session.organize', { sessionId, title }, onClose)}
      >
        <input
          data-autofocus
          aria-label="Title"
          maxLength={200}
          value={title}
          onFocus={({ target }) => target.select()}
          onChange={({ target }) => setTitle(target.value)}
          className="field"
        />
        <button type="submit" disabled={!title.trim()} className="button accent">
          Save
        </button>
      </form>
    </Dialog>
  );
}

export function HandBack({ session: { sessionId }, onClose }: Props): ReactNode {
  const { result, error } = useQuery('session.handBack', { sessionId });
  return (
    <Dialog title="Continue in a terminal" onClose={onClose}>
      <p className="text-sm text-muted">
        {error ?? 'Run this on your computer. What you do there shows here too.'}
      </p>
      {result && <Copyable label="command" text={result.resumeCommand} />}
    </Dialog>
  );
}

export function Delete({ session: { sessionId, title, engine }, onClose }: Props): ReactNode {
  const label = useEngine(engine)?.label;
  const { call, error } = useCall('session.delete', () => navigate('/', { replace: true }));
  return (
    <Dialog title="Delete this session?" onClose={onClose}>
      <p className="text-sm wrap-anywhere">
        “{title}” leaves Reins and its search for good. The files in the project stay as they are.
      </p>
      <Confirm
        verb="Delete"
        also={`Also delete ${label}’s own transcript`}
        error={error}
        onClose={onClose}
        onConfirm={(transcript) => call({ sessionId, transcript })}
      />
    </Dialog>
  );
}

export function RemoveWorktree({ session: { sessionId }, onClose }: Props): ReactNode {
  const { call, error } = useCall('worktree.remove', onClose);
  return (
    <Dialog title="Remove this worktree?" onClose={onClose}>
      <p className="text-sm">
        Its branch stays. You can still read this session, but it cannot go on.
      </p>
      <Confirm
        verb="Remove"
        also="Also delete the files in it that git ignores"
        error={error}
        onClose={onClose}
        onConfirm={(deleteIgnored) => call({ sessionId, deleteIgnored })}
      />
    </Dialog>
  );
}

function Confirm(props: {
  verb: string;
  /** What goes too, if it is ticked. */
  also: string;
  error: string | undefined;
  onConfirm: (also: boolean) => void;
  onClose: () => void;
}): ReactNode {
  const [also, setAlso] = useState(false);
  return (
    <>
      <label className="flex min-h-control items-center gap-2 text-sm">
        <input type="checkbox" checked={also} onChange={({ target }) => setAlso(target.checked)} />
        {props.also}
      </label>
      <Failure>{props.error}</Failure>
      <div className="flex justify-end gap-2">
        <button type="button" data-autofocus className="button" onClick={props.onClose}>
          Cancel
        </button>
        <button type="button" className="button text-bad" onClick={() => props.onConfirm(also)}>
          {props.verb}
        </button>
      </div>
    </>
  );
}
