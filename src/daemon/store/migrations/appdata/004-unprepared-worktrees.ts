import type { Database } from '../../database.ts';

/** How Reins 0.1.0 recorded a failed set-up, on a session that has not run since. */
const FAILED_SET_UP = `worktreeOf IS NOT NULL
  AND problem ->> 'message' = 'The worktree''s set-up command failed. Open it to see why.'`;

/** A worktree is listed here from its creation until its set-up command has succeeded. */
export function unpreparedWorktrees(db: Database): void {
  db.exec(`
    CREATE TABLE unpreparedWorktrees (cwd TEXT PRIMARY KEY, project TEXT NOT NULL) STRICT;
    INSERT OR IGNORE INTO unpreparedWorktrees
      SELECT cwd, worktreeOf FROM sessions WHERE ${FAILED_SET_UP};
    UPDATE sessions SET problem = json_set(problem, '$.code', 'set-up') WHERE ${FAILED_SET_UP};
  `);
}
