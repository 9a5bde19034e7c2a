import type { SessionView } from '../../client/session-view.ts';
import { dropBefore, type TimelineWindow } from '../../client/timeline-window.ts';
import { boundKey, LOCAL } from './computers.ts';
import { sessions } from './daemon.ts';
import { recentWindows } from './device-storage.ts';
import { throttled } from './throttled.ts';

const KEPT_SESSIONS = 12;
const KEPT_ROWS = 50;

/** Least recently changed first. Without storage there is simply nothing to show offline. */
const loaded =
  boundKey === LOCAL
    ? undefined
    : recentWindows
        .load(boundKey)
        .catch(() => undefined)
        .then((windows) => windows ?? new Map<string, TimelineWindow>());

const saveSoon = throttled(() => {
  const exists = (id: string): boolean =>
    sessions.get()?.some(({ sessionId }) => sessionId === id) ?? true;
  void loaded
    ?.then((windows) =>
      recentWindows.save(
        boundKey,
        new Map([...windows].filter(([id]) => exists(id)).slice(-KEPT_SESSIONS)),
      ),
    )
    .catch(() => undefined);
});
sessions.subscribe(saveSoon);

/** On a remote device, a session opens with the rows that it last had, and catches up from there. */
export function keepForOffline(sessionId: string, view: SessionView): void {
  void loaded?.then((windows) => {
    function keep(): void {
      const window = view.window.get();
      if (!window) return;
      windows.delete(sessionId);
      windows.set(sessionId, dropBefore(window, window.rows.at(-KEPT_ROWS)?.position ?? -Infinity));
      saveSoon();
    }
    view.window.set(view.window.get() ?? windows.get(sessionId));
    view.window.subscribe(keep);
    keep();
  });
}
