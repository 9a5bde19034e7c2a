import { isVisible } from './media.ts';

const PAUSE_MS = 1000;

/** Saves soon after a change, and at once when the page is hidden, which may be its last moment. */
export function throttled(save: () => void): () => void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  function flush(): void {
    if (timer === undefined) return;
    clearTimeout(timer);
    timer = undefined;
    save();
  }
  isVisible.subscribe(flush);
  addEventListener('pagehide', flush);
  return () => void (timer ??= setTimeout(flush, PAUSE_MS));
}
