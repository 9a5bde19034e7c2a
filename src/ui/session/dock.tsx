import type { ReactNode } from 'react';
import { isAtRest } from '../../client/session-list.ts';
import type { SessionView } from '../../client/session-view.ts';
import { senderOf } from '../../protocol/agent-messages.ts';
import type { Session, SessionDetail } from '../../protocol/sessions.ts';
import { Approvals } from '../approvals/approvals.tsx';
import { Composer, type Outgoing } from '../composer/composer.tsx';
import { SettingsControls } from '../composer/settings-controls.tsx';
import { act, send, useMay } from '../state/daemon.ts';
import { useEngine } from '../state/engines.ts';
import { stopsAsked, stopSession } from '../state/stopping.ts';
import { useStore } from '../state/use-store.ts';
import { LevelNote, Loading, NotLoaded, Overlaps, Rewound, Tasks, Unavailable } from './notes.tsx';
import { ProblemBanner } from './problem-banner.tsx';
import { Queue } from './queue.tsx';

interface Props {
  sessionId: string;
  view: SessionView;
  session: Session | undefined;
  detail: SessionDetail | undefined;
}

/** The composer and all that sits above it. It takes a message before anything has loaded. */
export function Dock({ sessionId, view, session, detail }: Props): ReactNode {
  const engine = useEngine(session?.engine);
  const [mayPrompt, isOwner] = [useMay('prompt'), useMay('own')];
  const stopAsked = useStore(stopsAsked, (ids) => ids.includes(sessionId));
  const running = session !== undefined && !isAtRest(session) && !session.inTerminal;
  const run = {
    stopping: stopAsked || session?.status === 'stopping',
    stop: () => stopSession(sessionId),
  };
  const dependsOn = [
    session?.level,
    session?.model,
    session?.effort,
    session?.accountId,
    detail?.notLoaded,
  ];

  function earlier(): string[] {
    const rows = view.window.get()?.rows ?? [];
    return rows
      .flatMap((row) => (row.kind === 'user' && row.text && !row.body?.text ? [row.text] : []))
      .filter((text) => !senderOf(text).sessionId);
  }

  function onSend(message: Outgoing): boolean {
    send({ ...message, sessionId });
    return true;
  }

  return (
    <div className="column flex max-h-[max(70%,min(24rem,100%-3rem))] shrink-0 flex-col gap-2 pb-2 max-md:px-2 md:pb-4">
      <fieldset disabled={!mayPrompt} className="flex scroller min-w-0 flex-col gap-2 empty:hidden">
        {detail && <Approvals approvals={detail.approvals} />}
        {session?.problem && <ProblemBanner session={session} problem={session.problem} />}
        {detail && !session?.problem && <Unavailable detail={detail} />}
        {detail && isOwner && <NotLoaded detail={detail} />}
        {detail && <Loading detail={detail} />}
        {detail && <Overlaps detail={detail} />}
        {detail && isOwner && <Rewound detail={detail} />}
        {detail && <Tasks detail={detail} />}
        <Queue sessionId={sessionId} outbox={detail?.outbox ?? []} />
        {detail && <LevelNote detail={detail} />}
      </fieldset>
      {!mayPrompt && (
        <p className="py-2 text-center text-sm text-muted">
          This session was shared with you to read.
        </p>
      )}
      {mayPrompt && (
        <Composer
          draftKey={sessionId}
          cwd={isOwner ? session?.cwd : undefined}
          context={detail?.context}
          engine={engine}
          prepare={running || !isOwner ? undefined : { params: { sessionId }, dependsOn }}
          run={running ? run : undefined}
          earlier={earlier}
          onSend={onSend}
        >
          {engine && session && isOwner && (
            <SettingsControls
              engine={engine}
              settings={session}
              accountId={session.accountId}
              onAccount={(accountId) => act('session.move', { sessionId, accountId })}
              onChange={(change) => act('session.configure', { sessionId, ...change })}
            />
          )}
        </Composer>
      )}
    </div>
  );
}
