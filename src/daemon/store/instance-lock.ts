import { statSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { makePrivateFile } from '../../platform/private-files.ts';
import { StorageError } from './storage-error.ts';

const SQLITE_BUSY = 5;
const CHECK_MS = 500;

export interface InstanceLock extends Disposable {
  /** False once the home has been deleted or moved: another daemon can then take its place. */
  isHeld(): boolean;
  onLost(listener: () => void): void;
}

/**
 * Takes the one lock of a home, or gives nothing if a daemon has it. SQLite's file lock works on
 * every system and ends with its process, so a crash leaves nothing stale.
 */
export function takeInstanceLock(home: string): InstanceLock | undefined {
  const path = join(home, 'daemon.lock');
  const lock = lockFile(path);
  if (!lock) return undefined;
  const inode = inodeOf(path);
  const isHeld = (): boolean => inodeOf(path) === inode;
  let timer: NodeJS.Timeout | undefined;
  return {
    isHeld,
    onLost(listener) {
      timer = setInterval(() => {
        if (isHeld()) return;
        clearInterval(timer);
        listener();
      }, CHECK_MS).unref();
    },
    [Symbol.dispose]() {
      clearInterval(timer);
      lock.close();
    },
  };
}

function lockFile(path: string): DatabaseSync | undefined {
  let lock: DatabaseSync | undefined;
  try {
    lock = new DatabaseSync(makePrivateFile(path));
    lock.exec('PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE');
    return lock;
  } catch (error) {
    lock?.close();
    if ((error as { errcode?: number }).errcode === SQLITE_BUSY) return undefined;
    throw new StorageError(path, error);
  }
}

function inodeOf(path: string): bigint | undefined {
  return statSync(path, { bigint: true, throwIfNoEntry: false })?.ino;
}
