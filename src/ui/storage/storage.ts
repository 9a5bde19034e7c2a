/** The browser's storage, in this version's layout. Whatever imports it waits until that is so. */
import { messageOf } from '../../protocol/errors.ts';
import { coverPage } from './cover-page.ts';
import { localVersion, NewerStorage, openStorage, type Migration } from './migrate.ts';
import { firstTables } from './migrations/001-first-tables.ts';
import { commentAnchors } from './migrations/002-comment-anchors.ts';

const migrations: Migration[] = [
  // In the order of their numbers. A migration that has been released is never edited.
  firstTables,
  commentAnchors,
];

const isUpToDate = localVersion() === migrations.length;

export const database = open();

// A page usually finds nothing to migrate, and then it does not wait for IndexedDB.
if (!isUpToDate) await database;

/** Use this in place of `localStorage`, which may not be migrated yet. */
export const local = localStorage;

async function open(): Promise<IDBDatabase> {
  let uncover: (() => void) | undefined;
  try {
    const opened = await openStorage(migrations, () => {
      uncover = coverPage(
        'Close your other Reins tabs',
        'One of them runs an older Reins. This one goes on when they are closed or reloaded.',
      );
    });
    uncover?.();
    // Another tab has a newer Reins, and is about to change the layout.
    opened.onversionchange = () => {
      opened.close();
      location.reload();
    };
    return opened;
  } catch (error) {
    uncover?.();
    if (error instanceof NewerStorage) {
      coverPage(
        'This app is older than its data',
        'A newer Reins has been used in this browser. Update Reins where this app comes from, then reload. Your drafts and unsent messages are kept.',
      );
    } else if (isUpToDate) {
      // The app works without IndexedDB, and says what it cannot keep.
      throw error;
    } else {
      coverPage(
        'Reins could not update its data in this browser',
        `Nothing was changed. Reload to try again. The cause: ${messageOf(error)}`,
      );
    }
    // The app must not touch data in a layout that it does not know.
    return new Promise(() => undefined);
  }
}
