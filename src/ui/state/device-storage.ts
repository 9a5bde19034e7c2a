import type { UnsentMessage, UnsentStorage } from '../../client/unsent.ts';
import type { Image } from '../../protocol/messages.ts';

const tables = ['unsent', 'draft-images'] as const;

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

export const unsentStorage: UnsentStorage = {
  load: () => transact<UnsentMessage[]>('unsent', 'readonly', (store) => store.getAll()),
  put: (unsent) =>
    transact('unsent', 'readwrite', (store) => store.put(unsent, unsent.message.operationId)),
  remove: (operationId) => transact('unsent', 'readwrite', (store) => store.delete(operationId)),
};

export const draftImages = {
  load: (key: string): Promise<Image[] | undefined> =>
    transact('draft-images', 'readonly', (store) => store.get(key)),
  save: (key: string, images: Image[]): Promise<void> =>
    transact('draft-images', 'readwrite', (store) =>
      images.length > 0 ? store.put(images, key) : store.delete(key),
    ),
};
