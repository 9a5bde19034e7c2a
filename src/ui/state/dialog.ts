import { Store } from '../../client/store.ts';

/** `find` is the palette, narrowed to the open session. */
export const dialog = new Store<'settings' | 'keys' | 'palette' | 'find' | undefined>(undefined);
