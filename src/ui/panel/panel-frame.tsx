import { ChevronLeft, X } from 'lucide-react';
import { useEffect, useRef, type ReactNode } from 'react';
import { IconButton } from '../controls/icon-button.tsx';
import { isPhone } from '../state/media.ts';
import { closePanel, goBack } from '../state/route.ts';
import { useStore } from '../state/use-store.ts';

interface Props {
  title: ReactNode;
  /** Sits beside the title. */
  note?: ReactNode;
  /** It may have been opened from another panel, which Back returns to. */
  nested?: boolean;
  wide?: boolean;
  children: ReactNode;
}

export function PanelFrame({ title, note, nested, wide, children }: Props): ReactNode {
  const phone = useStore(isPhone);
  const frame = useRef<HTMLElement>(null);

  useEffect(() => {
    const opener = document.activeElement;
    if (!frame.current?.contains(opener)) frame.current?.focus();
    return () => {
      if (opener instanceof HTMLElement && document.activeElement === document.body)
        opener.focus({ preventScroll: true });
    };
  }, []);

  return (
    <aside
      ref={frame}
      aria-label="Details"
      tabIndex={-1}
      className={`flex min-w-0 flex-col bg-page outline-none max-md:z-10 max-md:screen md:border-l ${wide ? 'md:w-[54%]' : 'md:w-[min(46%,52rem)] xl:w-[min(38%,52rem)]'}`}
    >
      <header className="bar gap-2 border-b">
        {(phone || nested) && (
          <IconButton icon={ChevronLeft} label="Back" onClick={() => goBack(location.pathname)} />
        )}
        <h2 className="truncate text-sm font-semibold first:pl-2">{title}</h2>
        <div className="flex flex-1 items-center pr-2">{note}</div>
        {!phone && <IconButton icon={X} label="Close panel" onClick={closePanel} />}
      </header>
      {children}
    </aside>
  );
}
