import { CircleAlert, Info, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { toast } from '../state/toast.ts';
import { useStore } from '../state/use-store.ts';
import { IconButton } from './icon-button.tsx';

export function Toast(): ReactNode {
  const { text, isError } = useStore(toast) ?? {};
  if (!text) return null;
  return (
    <div
      role="alert"
      // The top layer is the only place above an open dialog.
      popover="manual"
      ref={(element) => element?.showPopover()}
      className="card fixed inset-x-3 bottom-auto text-ink top-[calc(env(safe-area-inset-top)+3.5rem)] mx-auto flex w-fit max-w-lg items-center gap-2 py-1 pr-1 pl-3 text-sm shadow-lg"
    >
      {isError ? <CircleAlert className="text-bad" /> : <Info className="text-link" />}
      <p className="py-1 wrap-anywhere">{text}</p>
      <IconButton icon={X} label="Dismiss" onClick={() => toast.set(undefined)} />
    </div>
  );
}
