import { SearchIndex } from '../search/search-index.ts';
import type { Database } from '../store/database.ts';

/** Removes all that `timeline.db` holds of a session. */
export function purge(db: Database, sessionId: string): void {
  db.transaction(() => {
    const timelines = db.all<{ timeline: number }>(
      'SELECT timeline FROM timelines WHERE sessionId = ?',
      sessionId,
    );
    for (const { timeline } of timelines) new SearchIndex(db).forget(timeline);
    for (const table of ['timelines', 'transcripts', 'images'])
      db.run(`DELETE FROM ${table} WHERE sessionId = ?`, sessionId);
    db.run('UPDATE files SET unreadIn = NULL WHERE unreadIn = ?', sessionId);
  });
}
