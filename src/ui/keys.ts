import { dialog } from './state/dialog.ts';
import { sidebarShown } from './state/preferences.ts';
import { closePanel, navigate, route, toggleTool } from './state/route.ts';
import { stopSession } from './state/stopping.ts';

export const MOD = /Mac|iPhone|iPad/.test(navigator.userAgent) ? '⌘' : 'Ctrl';

/** Safari ends the composition before the key that confirmed it, and marks that key with 229. */
export function isComposing(event: KeyboardEvent): boolean {
  return event.isComposing || event.keyCode === 229;
}

export function isTyping({ target }: KeyboardEvent): boolean {
  const fields = 'textarea, select, input:not([type=radio], [type=checkbox])';
  return target instanceof Element && target.closest(fields) !== null;
}

/** The keys that work everywhere. Whatever is nearer claims a key with `preventDefault`. */
export function listenForKeys(): void {
  addEventListener('keydown', (event) => {
    if (event.defaultPrevented || event.repeat || isComposing(event)) return;
    if (document.querySelector('dialog[open], [popover=auto]:popover-open')) return;
    const action = actionFor(event);
    if (!action) return;
    event.preventDefault();
    action();
  });
}

function actionFor(event: KeyboardEvent): (() => void) | undefined {
  const key = event.key.toLowerCase();
  if (MOD === '⌘' ? event.metaKey : event.ctrlKey && !event.altKey) {
    if (key === 'k') return () => dialog.set('palette');
    // The browser's own Find would see only the rows on screen.
    if (key === 'f' && route.get().screen === 'session') return () => dialog.set('find');
    if (key === 'j') return () => toggleTool('terminal');
    if (key === 'p') return () => toggleTool('files');
    if (key === 'g' && event.shiftKey) return () => toggleTool('changes');
    if (key === 'b') return () => sidebarShown.set(!sidebarShown.get());
    if (key === 'o' && event.shiftKey) return () => navigate('/new');
    if (key === '.') return () => document.querySelector<HTMLElement>('[data-approval]')?.focus();
    return undefined;
  }
  if (key === '?' && !isTyping(event)) return () => dialog.set('keys');
  // In an open select or a one-line field, Esc already means "never mind".
  const claimed = event.target instanceof Element && event.target.matches('option, input');
  return key === 'escape' && !claimed ? closeOrStop : undefined;
}

function closeOrStop(): void {
  const here = route.get();
  if (here.screen !== 'session') return;
  if (here.panel) closePanel();
  else stopSession(here.sessionId);
}
