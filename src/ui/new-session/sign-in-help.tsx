import { useState, type ReactNode } from 'react';
import type { EngineInfo, EngineStatus } from '../../protocol/engines.ts';
import { messageOf } from '../../protocol/errors.ts';
import { CopyButton } from '../controls/copy-button.tsx';
import { checkEngine, signInWithKey } from '../state/engines.ts';

export function SignInHelp({
  engine: { engine, signIn },
  onReady,
}: {
  engine: EngineInfo;
  onReady?: () => void;
}): ReactNode {
  const [key, setKey] = useState('');
  const [busy, setBusy] = useState(false);
  const [failure, setFailure] = useState<string>();

  async function attempt(outcome: Promise<EngineStatus>): Promise<void> {
    setBusy(true);
    setFailure(undefined);
    try {
      const status = await outcome;
      if (status.state === 'ready') onReady?.();
      else setFailure(status.message);
    } catch (error) {
      setFailure(messageOf(error));
    }
    setBusy(false);
  }

  return (
    <form
      className="grid grid-cols-[minmax(0,1fr)_auto] gap-2 text-sm"
      onSubmit={(event) => {
        event.preventDefault();
        void attempt(signInWithKey(engine, key));
      }}
    >
      <p className="col-span-2 text-muted">To use your subscription, run this in a terminal:</p>
      <div className="flex items-center justify-between rounded-lg bg-soft pl-2.5">
        <code className="verbatim py-1">{signIn.command}</code>
        <CopyButton label="Copy command" text={() => signIn.command} />
      </div>
      <button
        type="button"
        className="button"
        disabled={busy}
        onClick={() => void attempt(checkEngine(engine))}
      >
        Check again
      </button>
      <p className="col-span-2 text-muted">Or pay by use, with a key:</p>
      <input
        type="password"
        autoComplete="off"
        aria-label={signIn.keyName}
        placeholder={signIn.keyName}
        value={key}
        onChange={({ target }) => setKey(target.value)}
        className="field"
      />
      <button className="button" disabled={busy || !key.trim()}>
        Use key
      </button>
      {failure && (
        <p role="alert" className="col-span-2 wrap-anywhere text-bad">
          {failure}
        </p>
      )}
    </form>
  );
}
