import type { Database } from '../../database.ts';

/** Operations get a time, by which they can be pruned. Those from before count from now. */
export function operationTimes(db: Database): void {
  db.exec('ALTER TABLE operations ADD COLUMN at INTEGER NOT NULL DEFAULT 0');
  db.run('UPDATE operations SET at = ?', Date.now());
}
