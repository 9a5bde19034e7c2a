import { Store } from '../../client/store.ts';
import { local } from '../storage/storage.ts';

/** A choice that this browser remembers. */
export function preference<T>(name: string, initial: T): Store<T> {
  const key = `reins.${name}`;
  const saved = local.getItem(key);
  const store = new Store(saved === null ? initial : (JSON.parse(saved) as T));
  store.subscribe(() => local.setItem(key, JSON.stringify(store.get())));
  // Another window must not write an older value over this one's.
  addEventListener('storage', (event) => {
    if (event.key === key && event.newValue !== null) store.set(JSON.parse(event.newValue) as T);
  });
  return store;
}

export const theme = preference<'system' | 'light' | 'dark'>('theme', 'system');
export const sidebarShown = preference('sidebar', true);
