import { useId, useState, type ComponentProps, type KeyboardEvent, type ReactNode } from 'react';
import type { EngineInfo } from '../../protocol/engines.ts';

interface CommandMenu {
  list: ReactNode;
  /** Ties the text box to the list, for screen readers. */
  aria: ComponentProps<'textarea'>;
  /** Says whether the menu took the key. */
  onKey: (event: KeyboardEvent) => boolean;
}

/** Completes a slash command while the box holds nothing else. */
export function useCommandMenu(
  commands: EngineInfo['commands'],
  text: string,
  setText: (text: string) => void,
): CommandMenu {
  const id = useId();
  const [moved, setMoved] = useState({ text, index: 0 });
  const [dismissed, setDismissed] = useState<string>();
  if (dismissed !== undefined && dismissed !== text) setDismissed(undefined);

  const matches = commands
    .map(({ name, description }) => ({ typed: `/${name.replace(/^\//, '')}`, description }))
    .filter(({ typed }) => text && text !== dismissed && typed.startsWith(text));
  const index = moved.text === text ? moved.index : 0;
  const active = matches[index];
  if (!active) return { list: null, aria: {}, onKey: () => false };

  const onKey = ({ key, shiftKey }: KeyboardEvent): boolean => {
    const step = { ArrowDown: 1, ArrowUp: matches.length - 1 }[key];
    const completes = key === 'Tab' || (key === 'Enter' && text !== active.typed);
    if (step !== undefined) setMoved({ text, index: (index + step) % matches.length });
    else if (completes && !shiftKey) setText(`${active.typed} `);
    else if (key === 'Escape') setDismissed(text);
    else return false;
    return true;
  };

  const list = (
    <div
      id={id}
      role="listbox"
      aria-label="Commands"
      className="card absolute inset-x-0 bottom-full z-10 mb-2 p-1 shadow-lg"
    >
      {matches.map(({ typed, description }) => (
        <div
          key={typed}
          id={id + typed}
          role="option"
          aria-selected={typed === active.typed}
          className="line cursor-pointer aria-selected:bg-hover"
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => setText(`${typed} `)}
        >
          <span className="font-medium">{typed}</span>
          <span className="truncate text-muted">{description}</span>
        </div>
      ))}
    </div>
  );
  return { list, onKey, aria: { 'aria-controls': id, 'aria-activedescendant': id + active.typed } };
}
