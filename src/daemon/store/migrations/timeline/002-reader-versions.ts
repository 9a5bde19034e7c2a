import type { Database } from '../../database.ts';

/** Each file notes which version of the transcript readers saw it, so that a newer one looks again. */
export function readerVersions(db: Database): void {
  db.exec('ALTER TABLE files ADD COLUMN reader INTEGER NOT NULL DEFAULT 1');
}
