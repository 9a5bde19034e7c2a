/** What the person has made that only this page holds so far. The app never reloads itself over it. */
import { Store, until } from '../../client/store.ts';

const unsaved = new Store<ReadonlySet<unknown>>(new Set());

/** `key` is any value that stands for one thing, such as one draft. */
export function setUnsaved(key: unknown, isUnsaved: boolean): void {
  if (unsaved.get().has(key) === isUnsaved) return;
  const keys = new Set(unsaved.get());
  if (isUnsaved) keys.add(key);
  else keys.delete(key);
  unsaved.set(keys);
}

/** If the write fails, the thing stays unsaved until a later write for the same key succeeds. */
export async function saving(key: string, write: Promise<void>): Promise<void> {
  setUnsaved(write, true);
  try {
    await write;
    setUnsaved(key, false);
  } catch (error) {
    setUnsaved(key, true);
    throw error;
  } finally {
    setUnsaved(write, false);
  }
}

export async function untilAllSaved(): Promise<void> {
  while (unsaved.get().size > 0) await until(unsaved, ({ size }) => size === 0);
}
