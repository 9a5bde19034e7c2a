import { Store } from '../../client/store.ts';
import { messageOf } from '../../protocol/errors.ts';

const SHOWN_MS = 10_000;

export const toast = new Store<string | undefined>(undefined);

let timer: ReturnType<typeof setTimeout> | undefined;

export function showError(error: unknown): void {
  toast.set(messageOf(error));
  clearTimeout(timer);
  timer = setTimeout(() => toast.set(undefined), SHOWN_MS);
}
