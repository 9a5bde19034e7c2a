/** An immutable value that changes, in the shape that `useSyncExternalStore` reads. */
export interface Readable<T> {
  readonly get: () => T;
  readonly subscribe: (listener: () => void) => () => void;
}

export class Store<T> implements Readable<T> {
  #value: T;
  readonly #listeners = new Set<() => void>();

  constructor(value: T) {
    this.#value = value;
  }

  readonly get = (): T => this.#value;

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  set(value: T): void {
    if (Object.is(value, this.#value)) return;
    this.#value = value;
    for (const listener of this.#listeners) listener();
  }
}

/** Resolves with the first value, the present one included, for which `pick` gives something. */
export function until<T, Picked>(
  store: Readable<T>,
  pick: (value: T) => Picked | undefined | false,
): Promise<Picked> {
  return new Promise((resolve) => {
    const check = (): void => {
      const picked = pick(store.get());
      if (picked === undefined || picked === false) return;
      unsubscribe();
      resolve(picked);
    };
    const unsubscribe = store.subscribe(check);
    check();
  });
}
