import { X } from 'lucide-react';
import { useEffect, useRef, type ReactNode } from 'react';
import { IconButton } from './icon-button.tsx';

interface Props {
  title: string;
  onClose: () => void;
  wide?: boolean;
  children: ReactNode;
}

export function Dialog({ title, onClose, wide, children }: Props): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => {
    dialog.current?.showModal();
    dialog.current?.querySelector<HTMLElement>('[data-autofocus]')?.focus();
  }, []);

  return (
    <dialog
      ref={dialog}
      aria-label={title}
      closedby="any"
      onClose={onClose}
      className={`card mx-auto mt-3 max-h-[calc(var(--visible-height,100dvh)-1.5rem)] max-w-[calc(100vw-1.5rem)] flex-col text-ink shadow-2xl backdrop:bg-[#0006] open:flex md:mt-[10dvh] md:max-h-[80dvh] ${wide ? 'w-2xl' : 'w-lg'}`}
    >
      <div className="bar justify-between pl-4">
        <h2 className="font-semibold">{title}</h2>
        <IconButton icon={X} label="Close" onClick={() => dialog.current?.close()} />
      </div>
      <div className="flex scroller flex-col gap-3 px-4 pb-4">{children}</div>
    </dialog>
  );
}
