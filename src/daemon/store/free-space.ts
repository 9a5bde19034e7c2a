import type { Database } from './database.ts';

/** 2 MB, which takes a few milliseconds. */
const PAGES_PER_STEP = 500;

/** Gives a database's free pages back to the system, in short steps. */
export function* releaseFreePages(db: Database): Generator<void> {
  const freePages = (): number =>
    db.get<{ freelist_count: number }>('PRAGMA freelist_count')?.freelist_count ?? 0;
  const steps = Math.ceil(freePages() / PAGES_PER_STEP);
  for (let step = 0; step < steps; step++) {
    db.exec(`PRAGMA incremental_vacuum(${PAGES_PER_STEP})`);
    yield;
  }
  // The file is cut only when the log is written back.
  if (steps > 0) db.emptyLog();
}
