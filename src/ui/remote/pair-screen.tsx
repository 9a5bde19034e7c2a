import { ScanLine } from 'lucide-react';
import { useActionState, useState, type ReactNode } from 'react';
import { randomBytes, toBase64 } from '../../channel/bytes.ts';
import { leave, pair } from '../../client/remote.ts';
import { isLoopback } from '../../protocol/addresses.ts';
import { messageOf } from '../../protocol/errors.ts';
import { Failure } from '../controls/failure.tsx';
import { onDemand } from '../controls/on-demand.tsx';
import { paired } from '../state/computers.ts';
import { forgetStored, unsentStorage } from '../state/device-storage.ts';
import { preference } from '../state/preferences.ts';
import { sessionHref } from '../state/route.ts';
import { offeredLink } from '../state/sign-in.ts';

const Scanner = onDemand(async () => (await import('./scanner.tsx')).Scanner);

/** With `onlyWayIn`, this browser has no computer yet, so there is nothing to go back to. */
export function PairScreen({
  offered,
  onlyWayIn,
}: {
  offered: string;
  onlyWayIn: boolean;
}): ReactNode {
  const [link, setLink] = useState(offered);
  const [name, setName] = useState(
    /iPhone|iPad|Android/.exec(navigator.userAgent)?.[0] ?? 'Browser',
  );
  const [scanning, setScanning] = useState(false);
  const [error, submit, busy] = useActionState(
    () => pairWith(link, name).then(() => undefined, messageOf),
    undefined,
  );
  const relay = URL.parse(new URLSearchParams(link.split('#')[1]).get('relay') ?? '')?.host;
  const mayBeLocal = onlyWayIn && !offered && isLoopback(location.host);

  return (
    <main className="flex scroller flex-1">
      <form action={submit} className="m-auto flex w-full max-w-sm flex-col gap-3 p-5">
        <img src="/icon.svg" alt="" className="size-10" />
        {mayBeLocal && (
          <div className="mb-2 border-b pb-5">
            <h2 className="text-xl font-semibold">This browser is not signed in</h2>
            <p className="mt-1 text-sm text-muted">
              Run <code className="rounded bg-soft px-1 text-ink">reins</code> in a terminal on your
              computer. It opens a window that is.
            </p>
          </div>
        )}
        <h1 className="text-xl font-semibold">Pair with a computer</h1>
        {!offered && (
          <>
            <p className="text-sm text-muted">
              On the computer, open Settings → Remote and choose “Pair a device”. Then scan its
              code, or paste its link.
            </p>
            {scanning ? (
              <Scanner
                onRead={(text) => {
                  setLink(text);
                  setScanning(false);
                }}
              />
            ) : (
              <button type="button" className="button" onClick={() => setScanning(true)}>
                <ScanLine /> Scan the code
              </button>
            )}
            <input
              aria-label="Pairing link"
              placeholder="Paste the link"
              autoCapitalize="none"
              autoComplete="off"
              value={link}
              onChange={({ target }) => setLink(target.value)}
              className="field"
            />
          </>
        )}
        <label className="flex flex-col gap-1 text-sm text-muted">
          The name that the computer will show for you
          <input
            required
            maxLength={60}
            value={name}
            onChange={({ target }) => setName(target.value)}
            className="field text-ink"
          />
        </label>
        {relay && (
          <p className="text-sm wrap-anywhere text-muted">
            {relay === location.host
              ? `${relay} is the relay and also serves this app, so you trust that server with all that you see here.`
              : `The relay, ${relay}, can read nothing. You trust ${location.host}, which serves this app.`}
          </p>
        )}
        {!busy && <Failure>{error}</Failure>}
        <button
          type="submit"
          disabled={busy || !link.trim() || !name.trim()}
          className="button accent"
        >
          {busy ? 'Pairing…' : 'Pair'}
        </button>
        {!onlyWayIn && (
          <button type="button" className="button quiet" onClick={() => offeredLink.set(undefined)}>
            Cancel
          </button>
        )}
        {offered && 'standalone' in navigator && !navigator.standalone && (
          <p className="text-xs text-muted">
            For notifications, first add this page to the Home Screen, and scan the code again in
            there. That app has storage of its own.
          </p>
        )}
      </form>
    </main>
  );
}

function ownSeed(): string {
  const seed = preference('seed', '');
  if (!seed.get()) seed.set(toBase64(randomBytes()));
  return seed.get();
}

async function pairWith(link: string, name: string): Promise<void> {
  const computer = await pair(link, name, ownSeed());
  const { deviceId, sessionId } = computer;
  const earlier = paired
    .get()
    .find(
      (one) =>
        one.key === computer.key && one.relay === computer.relay && one.sessionId === sessionId,
    );
  // What was left unsent under an earlier pairing still goes out.
  if (earlier && earlier.deviceId !== deviceId) {
    await leave(earlier);
    for (const unsent of await unsentStorage(earlier.deviceId).load())
      await unsentStorage(deviceId).put(unsent);
    await forgetStored(earlier.deviceId);
  }
  paired.set([...paired.get().filter((one) => one !== earlier), computer]);
  location.replace(`${sessionId ? sessionHref(sessionId) : '/'}?on=${deviceId}`);
}
