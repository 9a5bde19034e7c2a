import { Store } from '../../client/store.ts';
import { messageOf } from '../../protocol/errors.ts';

const SHOWN_MS = 10_000;

export const toast = new Store<{ text: string; isError: boolean } | undefined>(undefined);

let timer: ReturnType<typeof setTimeout> | undefined;

export function showError(error: unknown): void {
  showToast(messageOf(error), true);
}

export function showToast(text: string, isError = false): void {
  toast.set({ text, isError });
  clearTimeout(timer);
  timer = setTimeout(() => toast.set(undefined), SHOWN_MS);
}
