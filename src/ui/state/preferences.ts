import { Store } from '../../client/store.ts';

/** A choice that this browser remembers. */
function preference<T>(name: string, initial: T): Store<T> {
  const key = `reins.${name}`;
  const saved = localStorage.getItem(key);
  const store = new Store(saved === null ? initial : (JSON.parse(saved) as T));
  store.subscribe(() => localStorage.setItem(key, JSON.stringify(store.get())));
  return store;
}

export const theme = preference<'system' | 'light' | 'dark'>('theme', 'system');
export const sidebarShown = preference('sidebar', true);
