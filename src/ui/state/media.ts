import type { Readable } from '../../client/store.ts';

function watched(target: EventTarget, event: string, get: () => boolean): Readable<boolean> {
  return {
    get,
    subscribe(listener) {
      target.addEventListener(event, listener);
      return () => target.removeEventListener(event, listener);
    },
  };
}

function media(query: string): Readable<boolean> {
  const list = matchMedia(query);
  return watched(list, 'change', () => list.matches);
}

/** Room for one column only. The same width as Tailwind's `max-md:`. */
export const isPhone = media('(width < 48rem)');
/** Room for all three columns. */
export const isWide = media('(width >= 75rem)');
export const isTouch = media('(pointer: coarse)');
export const isVisible = watched(document, 'visibilitychange', () => !document.hidden);
