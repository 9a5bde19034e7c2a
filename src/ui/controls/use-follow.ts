import { useCallback, useLayoutEffect, useRef, useState, type RefObject } from 'react';

/** Scrolling down to within this many pixels of the end follows again. */
const NEAR_END = 32;

interface Follow {
  following: boolean;
  onScroll: () => void;
  /** Call it when the content or the viewport has changed its size. */
  onResize: () => void;
  follow: () => void;
  unfollow: () => void;
}

/**
 * Keeps a scroller at its end until the person scrolls up. virtua's own `scrollToIndex` holds on to
 * its target for as long as sizes change, which during a stream would overrule the person.
 */
export function useFollow(
  scroller: RefObject<HTMLElement | null>,
  itemCount: number,
  { atFirst = true, hasEnd = true } = {},
): Follow {
  const [following, setFollowing] = useState(atFirst);
  const latest = useRef({ following: atFirst, top: 0 });

  const set = useCallback((value: boolean) => {
    latest.current.following = value;
    setFollowing(value);
  }, []);

  const pin = useCallback(() => {
    if (!scroller.current || !latest.current.following) return;
    scroller.current.scrollTo({ top: scroller.current.scrollHeight });
    latest.current.top = scroller.current.scrollTop;
  }, [scroller]);

  // Before virtua measures anything, so that the first rows it draws are the last ones.
  useLayoutEffect(pin, [pin]);
  // A frame delivers scroll events before its callbacks, so a scroll up is never overwritten.
  useLayoutEffect(() => {
    const frame = requestAnimationFrame(pin);
    return () => cancelAnimationFrame(frame);
  }, [pin, itemCount]);

  function onScroll(): void {
    if (!scroller.current) return;
    const { scrollTop, scrollHeight, clientHeight } = scroller.current;
    const below = scrollHeight - scrollTop - clientHeight;
    if (!hasEnd) set(false);
    else if (below <= 1) set(true);
    else if (scrollTop < latest.current.top) set(false);
    else if (scrollTop > latest.current.top && below < NEAR_END) set(true);
    latest.current.top = scrollTop;
  }

  const follow = useCallback(() => {
    set(true);
    pin();
  }, [set, pin]);

  return { following, onScroll, onResize: pin, follow, unfollow: () => set(false) };
}
