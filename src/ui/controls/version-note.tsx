import { CircleArrowUp, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Store } from '../../client/store.ts';
import { describeMismatch, type Mismatch } from '../../client/versions.ts';
import { boundKey, LOCAL } from '../state/computers.ts';
import { mismatch } from '../state/daemon.ts';
import { useStore } from '../state/use-store.ts';
import { IconButton } from './icon-button.tsx';

const dismissed = new Store(false);

/** Says which side to update, when the app and the daemon are different builds. */
export function VersionNote(): ReactNode {
  const found = useStore(mismatch);
  const isDismissed = useStore(dismissed);
  if (!found || (!found.mustWait && isDismissed)) return null;
  return (
    <div className="flex items-center justify-center gap-2 bg-warn-soft px-4 py-1.5 text-sm text-warn">
      <CircleArrowUp />
      <p>
        {describeMismatch(found, { client: 'This app', daemon: 'your computer' })}{' '}
        {adviceFor(found)}
        {found.mustWait && ' Your messages wait on this device until then.'}
      </p>
      {!found.mustWait && (
        <IconButton icon={X} label="Dismiss" onClick={() => dismissed.set(true)} />
      )}
    </div>
  );
}

function adviceFor({ older }: Mismatch): string {
  if (boundKey !== LOCAL) {
    return older === 'daemon'
      ? 'Update Reins on your computer.'
      : 'Update this app: install the newer Reins where the app comes from, then reload.';
  }
  return older === 'daemon'
    ? 'Run “reins” in a terminal. It updates your computer once nothing is running.'
    : 'Reload to update this app.';
}
