import { useCallback, useEffect, type RefObject } from 'react';
import type { SessionView } from '../../client/session-view.ts';
import { showError } from '../state/toast.ts';
import { rowsOf, type Item } from './items.ts';

/** The next page loads while this many pixels are still left. */
const LOAD_AHEAD = 1200;
/** How many items stay on each side of the one being read, once there are twice as many. */
const KEPT_ITEMS = 300;

/** Loads the pages near what is being read. The function it gives is for each scroll. */
export function useLoadAhead(
  view: SessionView,
  scroller: RefObject<HTMLElement | null>,
  items: Item[],
): () => void {
  const loadAhead = useCallback(() => {
    if (!scroller.current) return;
    const { scrollTop, scrollHeight, clientHeight } = scroller.current;
    const { hasOlder } = view.excerpt.get() ?? view.window.get() ?? {};
    if (hasOlder && scrollTop < LOAD_AHEAD) view.loadOlder().catch(showError);
    else if (view.excerpt.get() && scrollHeight - scrollTop - clientHeight < LOAD_AHEAD)
      view.loadNewer().catch(showError);
  }, [view, scroller]);

  // A page that folds into a few lines leaves nothing to scroll, and so no scroll event.
  const [first, last] = [items[0] && rowsOf(items[0])[0]?.id, items.at(-1)?.key];
  useEffect(() => {
    const frame = requestAnimationFrame(loadAhead);
    return () => cancelAnimationFrame(frame);
  }, [first, last, loadAhead]);
  return loadAhead;
}

/** Lets go of what is far from the item being read. */
export function dropFarItems(view: SessionView, items: Item[], index: number): void {
  const edge = (side: 1 | -1): number => {
    const item = items[index + side * 2 * KEPT_ITEMS] && items[index + side * KEPT_ITEMS];
    return (item && rowsOf(item)[0]?.position) ?? side * Infinity;
  };
  view.keep(edge(-1), edge(1));
}
