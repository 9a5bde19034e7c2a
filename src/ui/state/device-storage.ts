import type { TimelineWindow } from '../../client/timeline-window.ts';
import type { UnsentMessage, UnsentStorage } from '../../client/unsent.ts';
import type { AttachedFile, Image } from '../../protocol/messages.ts';

const tables = ['unsent', 'attachments', 'windows'] as const;

let database: Promise<IDBDatabase> | undefined;

function open(): Promise<IDBDatabase> {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open('reins', 1);
    request.onupgradeneeded = () =>
      tables.forEach((name) => request.result.createObjectStore(name));
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** Resolves once the transaction is on disk, which is later than the request's own success. */
async function transact<T>(
  table: (typeof tables)[number],
  mode: IDBTransactionMode,
  work: (store: IDBObjectStore) => IDBRequest,
): Promise<T> {
  database ??= open();
  const transaction = (await database).transaction(table, mode, { durability: 'strict' });
  const request = work(transaction.objectStore(table));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request.result as T);
    transaction.onabort = () => reject(transaction.error);
  });
}

const allOf = (computer: string): IDBKeyRange => IDBKeyRange.bound([computer], [computer, []]);

export function unsentStorage(computer: string): UnsentStorage {
  return {
    load: () =>
      transact<UnsentMessage[]>('unsent', 'readonly', (store) => store.getAll(allOf(computer))),
    put: (unsent) =>
      transact('unsent', 'readwrite', (store) =>
        store.put(unsent, [computer, unsent.message.operationId]),
      ),
    remove: (operationId) =>
      transact('unsent', 'readwrite', (store) => store.delete([computer, operationId])),
  };
}

/** The newest rows of the sessions last opened, by session. */
export const recentWindows = {
  load: (computer: string): Promise<Map<string, TimelineWindow> | undefined> =>
    transact('windows', 'readonly', (store) => store.get([computer])),
  save: (computer: string, windows: Map<string, TimelineWindow>): Promise<void> =>
    transact('windows', 'readwrite', (store) => store.put(windows, [computer])),
};

export async function forgetStored(computer: string): Promise<void> {
  for (const table of ['unsent', 'windows'] as const)
    await transact(table, 'readwrite', (store) => store.delete(allOf(computer)));
}

export type Attachment = Image | AttachedFile;

export const draftAttachments = {
  load: (key: string): Promise<Attachment[] | undefined> =>
    transact('attachments', 'readonly', (store) => store.get(key)),
  save: (key: string, attached: Attachment[]): Promise<void> =>
    transact('attachments', 'readwrite', (store) =>
      attached.length > 0 ? store.put(attached, key) : store.delete(key),
    ),
};
