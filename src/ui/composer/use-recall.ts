import { useRef, type KeyboardEvent } from 'react';
import type { Store } from '../../client/store.ts';

/** Up and Down walk through earlier messages, as in a shell, but never over an edited text. */
export function useRecall(
  text: Store<string>,
  earlier: () => string[],
): (event: KeyboardEvent<HTMLTextAreaElement>) => boolean {
  const depth = useRef(0);
  return ({ key, shiftKey, currentTarget: { value, selectionStart } }) => {
    const up = key === 'ArrowUp' && !value.slice(0, selectionStart).includes('\n');
    const down = key === 'ArrowDown' && !value.slice(selectionStart).includes('\n');
    if (shiftKey || (!up && !down)) return false;
    const messages = ['', ...earlier().toReversed()];
    if (value === '') depth.current = 0;
    const next = depth.current + (up ? 1 : -1);
    const recalled = messages[next];
    if (recalled === undefined || value !== messages[depth.current]) return false;
    depth.current = next;
    text.set(recalled);
    return true;
  };
}
