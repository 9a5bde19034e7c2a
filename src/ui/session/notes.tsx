import { Activity, ShieldOff } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Level } from '../../protocol/engines.ts';
import type { SessionDetail } from '../../protocol/sessions.ts';
import { relativeTo } from '../paths.ts';
import { act, send } from '../state/daemon.ts';
import { useEngine } from '../state/engines.ts';
import { showToast } from '../state/toast.ts';
import { useCall } from '../state/use-call.ts';
import { WAITS_IN_TERMINAL } from '../wording.ts';
import { withdrawOffer } from './fork.ts';

interface Props {
  detail: SessionDetail;
}

export function NotLoaded({ detail: { notLoaded, session } }: Props): ReactNode {
  if (notLoaded.length === 0) return null;
  return (
    <Offer action="Trust" onClick={() => act('project.trust', { cwd: session.cwd, trusted: true })}>
      <ShieldOff className="size-3.5" />
      <p className="flex-1 wrap-anywhere">
        Not loaded until you trust this folder: {notLoaded.join(', ')}
      </p>
    </Offer>
  );
}

export function Tasks({ detail: { tasks, session } }: Props): ReactNode {
  if (tasks.length === 0) return null;
  return (
    <ul aria-label="Background tasks" className="card py-1 pr-1 pl-3.5">
      {tasks.map(({ taskId, description }) => (
        <li key={taskId} className="flex items-center gap-2 text-sm">
          <Activity className="text-good" />
          <span className="shrink-0 text-muted">In the background</span>
          <span title={description} className="flex-1 truncate">
            {description}
          </span>
          <button
            type="button"
            aria-label={`Stop ${description}`}
            className="button quiet"
            onClick={() => act('task.stop', { sessionId: session.sessionId, taskId })}
          >
            Stop
          </button>
        </li>
      ))}
    </ul>
  );
}

export function LevelNote({ detail: { levelInForce, session } }: Props): ReactNode {
  const engine = useEngine(session.engine);
  if (!levelInForce) return null;
  const name = (level: Level): string =>
    engine?.levels.find((one) => one.level === level)?.label ?? level;
  return (
    <Warning>
      {name(levelInForce)} is still in force. {name(session.level)} starts with the next turn.
    </Warning>
  );
}

export function Unavailable({ detail: { elsewhere, cannotResume, session } }: Props): ReactNode {
  const inTerminal =
    'This session is open in a terminal. It shows here live, and a message waits until it is closed there.';
  if (session.inTerminal && session.status === 'waiting')
    return <Warning>{WAITS_IN_TERMINAL}. The agent has asked for something there.</Warning>;
  if (!cannotResume && !elsewhere) return null;
  return <Warning>{cannotResume ?? inTerminal}</Warning>;
}

export function Loading({ detail: { loading, outbox, session } }: Props): ReactNode {
  const engine = useEngine(session.engine);
  if (!loading) return null;
  return (
    <Offer
      action="Compact next"
      disabled={outbox.some(({ text }) => text === '/compact')}
      onClick={() => send({ sessionId: session.sessionId, text: '/compact', queue: true })}
    >
      <p role="status" className="flex-1">
        {engine?.label} is loading this conversation ({Math.round(loading / 1e6)} MB), which can
        take a minute. Compacting it makes that quicker.
      </p>
    </Offer>
  );
}

export function Overlaps({ detail: { overlaps, session } }: Props): ReactNode {
  return [...Map.groupBy(overlaps, ({ title }) => title)].map(([title, files]) => (
    <Warning key={title}>
      “{title}” is running too, and has also edited{' '}
      {files.map(({ path }) => relativeTo(session.cwd, path)).join(', ')}.
    </Warning>
  ));
}

export function Rewound({ detail: { canUndoRewind, session } }: Props): ReactNode {
  const undo = useCall('rewind.undo', ({ conflicts }) => {
    withdrawOffer(session.sessionId);
    if (conflicts.length > 0)
      showToast(`Changed since the rewind, and left as they are: ${conflicts.join(', ')}`);
  });
  if (!canUndoRewind) return null;
  return (
    <Offer
      action="Undo"
      disabled={undo.busy}
      onClick={() => undo.call({ sessionId: session.sessionId })}
    >
      <p className="flex-1">
        {undo.error ?? 'Rewound. That can be undone until your next message.'}
      </p>
    </Offer>
  );
}

/** A quiet note with one thing to do about it. */
function Offer({
  action,
  children,
  ...button
}: {
  action: string;
  disabled?: boolean;
  onClick: () => void;
  children: ReactNode;
}): ReactNode {
  return (
    <div className="flex items-center gap-2 pl-3.5 text-xs text-muted">
      {children}
      <button type="button" className="button quiet text-xs text-link" {...button}>
        {action}
      </button>
    </div>
  );
}

function Warning({ children }: { children: ReactNode }): ReactNode {
  return (
    <p role="status" className="px-3.5 text-xs wrap-anywhere text-warn">
      {children}
    </p>
  );
}
