import { useEffect, useId, useState, type ComponentProps, type KeyboardEvent } from 'react';
import { isComposing } from '../keys.ts';

export interface Choices {
  /** For the field that has the focus meanwhile. */
  field: ComponentProps<'input'>;
  active: number;
  /** Says whether the list took the key. */
  onKey(event: KeyboardEvent): boolean;
  /** Of the list. Each option's is this and its index. */
  id: string;
  picks: readonly (() => void)[];
}

/** A list that is walked with the arrow keys while typing goes on. New `text` starts at its top. */
export function useChoices(text: string, picks: readonly (() => void)[]): Choices {
  const id = useId();
  const [moved, setMoved] = useState({ text, index: 0 });
  const active = Math.min(moved.text === text ? moved.index : 0, picks.length - 1);
  useEffect(() => {
    document.getElementById(id + active)?.scrollIntoView({ block: 'nearest' });
  }, [id, active]);

  function onKey(event: KeyboardEvent): boolean {
    const step = { ArrowDown: 1, ArrowUp: picks.length - 1 }[event.key];
    if (isComposing(event.nativeEvent) || active < 0) return false;
    if (step !== undefined) setMoved({ text, index: (active + step) % picks.length });
    else if (event.key === 'Enter') picks[active]?.();
    else return false;
    return true;
  }

  return {
    field: {
      role: 'combobox',
      'aria-expanded': active >= 0,
      'aria-controls': id,
      'aria-activedescendant': active < 0 ? undefined : id + active,
      onKeyDown: (event) => onKey(event) && event.preventDefault(),
    },
    active,
    onKey,
    id,
    picks,
  };
}
