import { useEffect, useState, type ReactNode } from 'react';
import { consequencesOf } from '../../client/worktree-removal.ts';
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
  const { result: shown, error: obstacle, refresh } = useQuery('worktree.preview', { sessionId });
  const { call, error, busy } = useCall('worktree.remove', onClose);
  // A refusal may mean that the worktree has changed, so it is shown anew.
  useEffect(() => {
    if (error) refresh();
  }, [error, refresh]);
  return (
    <Dialog title="Remove this worktree?" onClose={onClose}>
      <p className="text-sm">
        Its branch stays. You can still read this session, but it cannot go on.
      </p>
      {shown &&
        consequencesOf(shown).map(({ heading, items }) => (
          <section key={heading} className="text-sm">
            <h3 className="font-medium">{heading}</h3>
            <ul className="list-disc pl-5 wrap-anywhere text-muted">
              {items.map((item, index) => (
                <li key={index}>{item}</li>
              ))}
            </ul>
          </section>
        ))}
      <Confirm
        verb="Remove"
        also={shown?.ignored.length ? 'Also delete the files that git ignores' : undefined}
        error={obstacle ?? error}
        disabled={!shown || busy}
        onClose={onClose}
        onConfirm={(deleteIgnored) => call({ sessionId, deleteIgnored, digest: shown?.digest })}
      />
    </Dialog>
  );
}

function Confirm(props: {
  verb: string;
  /** What goes too, if it is ticked. */
  also: string | undefined;
  disabled?: boolean;
  error: string | undefined;
  onConfirm: (also: boolean) => void;
  onClose: () => void;
}): ReactNode {
  const [also, setAlso] = useState(false);
  return (
    <>
      {props.also && (
        <label className="flex min-h-control items-center gap-2 text-sm">
          <input
            type="checkbox"
            checked={also}
            onChange={({ target }) => setAlso(target.checked)}
          />
          {props.also}
        </label>
      )}
      <Failure>{props.error}</Failure>
      <div className="flex justify-end gap-2">
        <button type="button" data-autofocus className="button" onClick={props.onClose}>
          Cancel
        </button>
        <button
          type="button"
          disabled={props.disabled}
          className="button text-bad"
          onClick={() => props.onConfirm(also)}
        >
          {props.verb}
        </button>
      </div>
    </>
  );
}
