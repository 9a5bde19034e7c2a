import { Store } from '../../client/store.ts';

/** The time, to the minute. */
export const now = new Store(Date.now());
setInterval(() => now.set(Date.now()), 60_000);
