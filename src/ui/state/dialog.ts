import { Store } from '../../client/store.ts';

export const dialog = new Store<'settings' | 'keys' | undefined>(undefined);
