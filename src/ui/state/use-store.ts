import { useSyncExternalStore } from 'react';
import type { Readable } from '../../client/store.ts';

/** A store's value, or the part that `pick` takes. It must not make a new object each time. */
export function useStore<T>(store: Readable<T>): T;
export function useStore<T, Picked>(store: Readable<T>, pick: (value: T) => Picked): Picked;
export function useStore<T>(store: Readable<T>, pick = (value: T): unknown => value): unknown {
  return useSyncExternalStore(store.subscribe, () => pick(store.get()));
}
