import { CircleAlert } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { resetOf, timeOf } from '../../client/limits.ts';
import type { Problem, Session } from '../../protocol/sessions.ts';
import { SignInHelp } from '../new-session/sign-in-help.tsx';
import { accounts } from '../state/accounts.ts';
import { act, useMay } from '../state/daemon.ts';
import { engines, useEngine } from '../state/engines.ts';
import { useStore } from '../state/use-store.ts';
import { handOff } from './fork.ts';
import { SetUpField } from './set-up-field.tsx';

const HOUR_MS = 3_600_000;

export function ProblemBanner({
  session,
  problem,
}: {
  session: Session;
  problem: Problem;
}): ReactNode {
  const { sessionId } = session;
  const engine = useEngine(session.engine);
  const isOwner = useMay('own');
  const [signedInAfter, setSignedInAfter] = useState<number>();
  const isSignedIn = signedInAfter === session.updatedAt;
  const needsSignIn =
    problem.code === 'signed-out' && !isSignedIn && session.accountId === session.engine;
  return (
    <section aria-label="Problem" className="card flex flex-col gap-2 border-bad/35 px-3.5 py-2.5">
      <div className="flex items-center gap-2 text-sm">
        <CircleAlert className="text-bad" />
        <p role="alert" className="flex-1 wrap-anywhere">
          {isSignedIn ? `${engine?.label} is signed in now.` : problem.message}
        </p>
        {isOwner && !needsSignIn && (
          <button
            type="button"
            className="button"
            onClick={() => act('session.retry', { sessionId })}
          >
            Try again
          </button>
        )}
      </div>
      {isOwner && needsSignIn && engine && (
        <SignInHelp engine={engine} onReady={() => setSignedInAfter(session.updatedAt)} />
      )}
      {isOwner && problem.code === 'set-up' && session.worktreeOf && (
        <SetUpField cwd={session.worktreeOf} />
      )}
      {isOwner && problem.code === 'usage-limit' && <WaysOn session={session} />}
    </section>
  );
}

function WaysOn({
  session: { sessionId, engine, accountId, retryAt },
}: {
  session: Session;
}): ReactNode {
  const all = useStore(accounts).filter((account) => account.engine === engine);
  const otherEngines = useStore(engines)?.engines.filter((info) => info.engine !== engine);
  const reset = resetOf(all.find((account) => account.accountId === accountId));
  const retry = (at?: number | null): void => act('session.retry', { sessionId, at });
  const withRoom = all.filter((other) => other.accountId !== accountId && !resetOf(other));
  return (
    <>
      <div className="flex flex-wrap items-center gap-2 text-sm">
        {retryAt && (
          <p role="status" className="text-muted">
            It goes on {timeOf(retryAt)}.
          </p>
        )}
        <button
          type="button"
          className="button"
          onClick={() => retry(retryAt ? null : (reset ?? Date.now() + HOUR_MS))}
        >
          {retryAt ? 'Call that off' : reset ? `Wait until ${timeOf(reset)}` : 'Try in an hour'}
        </button>
        {otherEngines?.map((other) => (
          <button
            key={other.engine}
            type="button"
            className="button"
            onClick={() => handOff(sessionId, other.engine)}
          >
            Hand off to {other.label}
          </button>
        ))}
      </div>
      {withRoom.length > 0 && (
        <div className="flex items-center gap-2 text-sm">
          <p className="shrink-0 text-muted">Move to</p>
          <div className="-m-1 flex scrollbar-none gap-2 overflow-x-auto p-1 md:flex-wrap">
            {withRoom.map((other) => (
              <button
                key={other.accountId}
                type="button"
                aria-label={`Move to ${other.name}`}
                className="button"
                onClick={() =>
                  act('session.move', { sessionId, accountId: other.accountId }, () => retry())
                }
              >
                {other.name}
              </button>
            ))}
          </div>
        </div>
      )}
    </>
  );
}
