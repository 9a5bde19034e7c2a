import { Ellipsis, type LucideIcon } from 'lucide-react';
import { useId, type ReactNode } from 'react';
import { IconButton } from './icon-button.tsx';

export interface MenuItem {
  icon: LucideIcon;
  label: string;
  pick: () => void;
}

/** Where a popover cannot be tied to its button, it opens in the top corner, where the button is. */
export function Menu({ label, items }: { label: string; items: MenuItem[] }): ReactNode {
  const id = useId();
  return (
    <>
      <IconButton icon={Ellipsis} label={label} popoverTarget={id} />
      <div
        id={id}
        popover="auto"
        className="card inset-auto top-12 right-2 w-60 p-1 text-ink shadow-lg supports-[position-area:bottom]:inset-auto supports-[position-area:bottom]:[position-area:bottom_span-left]"
      >
        {items.map(({ icon: Icon, label: does, pick }) => (
          <button
            key={does}
            type="button"
            popoverTarget={id}
            popoverTargetAction="hide"
            className="line"
            onClick={pick}
          >
            <Icon className="text-muted" /> {does}
          </button>
        ))}
      </div>
    </>
  );
}
