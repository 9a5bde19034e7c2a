import type { Schema } from './migrate.ts';
import { firstTables as firstAppdataTables } from './migrations/appdata/001-first-tables.ts';
import { operationTimes } from './migrations/appdata/002-operation-times.ts';
import { authorsOfChanges } from './migrations/appdata/003-authors-of-changes.ts';
import { unpreparedWorktrees } from './migrations/appdata/004-unprepared-worktrees.ts';
import { moveSecrets } from './migrations/appdata/005-move-secrets.ts';
import { engineTitles } from './migrations/appdata/006-engine-titles.ts';
import { firstTables as firstTimelineTables } from './migrations/timeline/001-first-tables.ts';
import { readerVersions } from './migrations/timeline/002-reader-versions.ts';
import { noticesAfterCompact } from './migrations/timeline/003-notices-after-compact.ts';
import { streamedText } from './migrations/timeline/004-streamed-text.ts';

/** What people asked for. A receipt promises that this survives a power cut. */
export const appdataSchema: Schema = {
  name: 'appdata',
  synchronous: 'FULL',
  migrations: [
    // In the order of their numbers. A migration that has been released is never edited.
    firstAppdataTables,
    operationTimes,
    authorsOfChanges,
    unpreparedWorktrees,
    moveSecrets,
    engineTitles,
  ],
};

/** What happened. Engines delete, cut and omit things, so this is no disposable cache. */
export const timelineSchema: Schema = {
  name: 'timeline',
  synchronous: 'NORMAL',
  migrations: [
    // In the order of their numbers. A migration that has been released is never edited.
    firstTimelineTables,
    readerVersions,
    noticesAfterCompact,
    streamedText,
  ],
};
