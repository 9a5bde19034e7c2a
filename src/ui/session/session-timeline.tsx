import { use, useMemo, type ReactNode } from 'react';
import { pendingMessages } from '../../client/pending-messages.ts';
import { isAtRest } from '../../client/session-list.ts';
import type { SessionView } from '../../client/session-view.ts';
import { CONTINUE } from '../../protocol/agent-messages.ts';
import type { OutboxEntry } from '../../protocol/messages.ts';
import type { Session, SessionStatus } from '../../protocol/sessions.ts';
import { send, unsent, useMay } from '../state/daemon.ts';
import { Place } from '../state/session-views.ts';
import { useStore } from '../state/use-store.ts';
import { Timeline } from '../timeline/timeline.tsx';
import { isQueued } from './queue.tsx';

const activities: Partial<Record<SessionStatus, string>> = {
  working: 'Working',

  stopping: 'Stopping',
};

interface Props {
  view: SessionView;
  session: Session | undefined;
  outbox: readonly OutboxEntry[] | undefined;
}

/** A session's own timeline, which unlike a subagent's ends in the messages on their way. */
export function SessionTimeline({ view, session, outbox }: Props): ReactNode {
  const { sessionId } = use(Place).timeline;
  const window = useStore(view.window);
  const onDevice = useStore(unsent.messages);
  const rows = window?.rows;
  const pending = useMemo(() => {
    const held = { unsent: onDevice, outbox: outbox ?? [], rows: rows ?? [] };
    return pendingMessages(sessionId, held).filter((message) => !isQueued(message));
  }, [sessionId, onDevice, outbox, rows]);

  const last = rows?.at(-1);
  const cutShort = last?.kind === 'notice' && ['interrupted', 'stopped'].includes(last.topic);
  const canContinue =
    useMay('prompt') && cutShort && pending.length === 0 && session && isAtRest(session);
  return (
    <Timeline
      label="Conversation"
      view={view}
      pending={pending}
      activity={session && activities[session.status]}
    >
      {canContinue && (
        <button
          type="button"
          className="button"
          onClick={() => send({ sessionId, text: CONTINUE })}
        >
          Continue
        </button>
      )}
    </Timeline>
  );
}
