import type { TimelineWindow } from '../../client/timeline-window.ts';
import type { UnsentMessage, UnsentStorage } from '../../client/unsent.ts';
import type { AttachedFile, Image } from '../../protocol/messages.ts';
import { MIGRATION_TABLE } from '../storage/migrate.ts';
import { database } from '../storage/storage.ts';
import { saving } from '../storage/unsaved.ts';

type Table = 'unsent' | 'attachments' | 'windows' | typeof MIGRATION_TABLE;

/** Resolves once the transaction is on disk, which is later than the request's own success. */
async function transact<T>(
  table: Table,
  mode: IDBTransactionMode,
  work: (store: IDBObjectStore) => IDBRequest,
): Promise<T> {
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
      saving(
        unsent.message.operationId,
        transact('unsent', 'readwrite', (store) =>
          store.put(unsent, [computer, unsent.message.operationId]),
        ),
      ),
    remove: (operationId) =>
      saving(
        operationId,
        transact('unsent', 'readwrite', (store) => store.delete([computer, operationId])),
      ),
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
  // The copy from before the last migration holds this computer's keys and rows too.
  if ((await database).objectStoreNames.contains(MIGRATION_TABLE))
    await transact(MIGRATION_TABLE, 'readwrite', (store) => store.delete('backup'));
}

export type Attachment = Image | AttachedFile;

export const draftAttachments = {
  load: (key: string): Promise<Attachment[] | undefined> =>
    transact('attachments', 'readonly', (store) => store.get(key)),
  save: (key: string, attached: Attachment[]): Promise<void> =>
    saving(
      key,
      transact('attachments', 'readwrite', (store) =>
        attached.length > 0 ? store.put(attached, key) : store.delete(key),
      ),
    ),
};
