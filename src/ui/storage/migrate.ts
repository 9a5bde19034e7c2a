/**
 * Opens the browser's storage, and brings it up to date. It is in two places, IndexedDB and
 * `localStorage`, and only the first has transactions. So the changes to `localStorage` are committed
 * with the tables, as a record, and are made from that record afterwards, even after a crash.
 */
import { applyChanges, changesBetween, readLocal, type LocalChanges } from './local-changes.ts';

/** All that this browser keeps. A migration changes it in place. */
export interface StoredData {
  /** The entries of `localStorage` whose names start with `reins.`. */
  local: Map<string, string>;
  tables: Map<string, { key: IDBValidKey; value: unknown }[]>;
}

export type Migration = (data: StoredData) => void;

export class NewerStorage extends Error {}

const VERSION_KEY = 'reins.storage-version';
/** Holds the `backup` from before the last migration, and the `pending` changes to `localStorage`. */
export const MIGRATION_TABLE = 'migration';

/** How many migrations `localStorage` has had. The first one does not touch it. */
export function localVersion(): number {
  return Number(localStorage.getItem(VERSION_KEY)) || 1;
}

/** `onBlocked` is called if a tab with an older Reins must be closed first. */
export async function openStorage(
  migrations: readonly Migration[],
  onBlocked: () => void,
): Promise<IDBDatabase> {
  if (localVersion() > migrations.length) throw new NewerStorage();
  const request = indexedDB.open('reins', migrations.length);
  let failure: unknown;
  request.onblocked = onBlocked;
  request.onupgradeneeded = ({ oldVersion }) => {
    const transaction = request.transaction as IDBTransaction;
    migrate(transaction, migrations, oldVersion).catch((error: unknown) => {
      failure = error;
      // A request that failed has aborted it already.
      if (!transaction.error) transaction.abort();
    });
  };
  const database = await resultOf(request).catch((error: unknown) => {
    throw request.error?.name === 'VersionError' ? new NewerStorage() : (failure ?? error);
  });

  if (database.objectStoreNames.contains(MIGRATION_TABLE))
    await applyPending(database.transaction(MIGRATION_TABLE, 'readwrite'));
  if (localVersion() !== database.version)
    localStorage.setItem(VERSION_KEY, String(database.version));
  return database;
}

async function migrate(
  transaction: IDBTransaction,
  migrations: readonly Migration[],
  oldVersion: number,
): Promise<void> {
  const { db } = transaction;
  if (db.objectStoreNames.contains(MIGRATION_TABLE)) await applyPending(transaction);
  else db.createObjectStore(MIGRATION_TABLE);
  const records = transaction.objectStore(MIGRATION_TABLE);

  const localBefore = readLocal();
  const data = { local: new Map(localBefore), tables: await readTables(transaction) };
  if (migrations.length > 1) records.put({ version: oldVersion, ...data }, 'backup');
  for (const [index, migration] of migrations.entries()) {
    if (index < oldVersion) continue;
    // If the browser has dropped the tables alone, `localStorage` must not be migrated twice.
    migration(index < localVersion() ? { ...data, local: new Map() } : data);
  }

  writeTables(db, data.tables);
  data.local.set(VERSION_KEY, String(migrations.length));
  const changes = changesBetween(localBefore, data.local);
  // Changes that do not fit must fail now, while everything can still be left as it was.
  applyChanges(applyChanges(changes));
  records.put({ version: migrations.length, changes }, 'pending');
}

async function applyPending(transaction: IDBTransaction): Promise<void> {
  const records = transaction.objectStore(MIGRATION_TABLE);
  const pending = (await resultOf(records.get('pending'))) as
    | { version: number; changes: LocalChanges }
    | undefined;
  if (!pending) return;
  if (localVersion() < pending.version) applyChanges(pending.changes);
  records.delete('pending');
}

function dataTables(db: IDBDatabase): string[] {
  return [...db.objectStoreNames].filter((name) => name !== MIGRATION_TABLE);
}

async function readTables(transaction: IDBTransaction): Promise<StoredData['tables']> {
  const tables: StoredData['tables'] = new Map();
  for (const name of dataTables(transaction.db)) {
    const table = transaction.objectStore(name);
    const keys = await resultOf(table.getAllKeys());
    const values: unknown[] = await resultOf(table.getAll());
    const entries = keys.map((key, index) => ({ key, value: values[index] }));
    tables.set(name, entries);
  }
  return tables;
}

function writeTables(db: IDBDatabase, tables: StoredData['tables']): void {
  for (const name of dataTables(db)) db.deleteObjectStore(name);
  for (const [name, entries] of tables) {
    const table = db.createObjectStore(name);
    for (const { key, value } of entries) table.put(value, key);
  }
}

function resultOf<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}
