import type { Database } from '../../database.ts';

/**
 * What the engine last called a segment's transcript: empty for nothing, and null until Reins has
 * looked. Only a change of it shows that a name is newer than one given in Reins.
 */
export function engineTitles(db: Database): void {
  db.exec('ALTER TABLE segments ADD COLUMN engineTitle TEXT');
}
