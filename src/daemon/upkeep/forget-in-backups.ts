/** A program that takes one session out of every backup of a home. See `store/programs.ts`. */
import { messageOf } from '../../protocol/errors.ts';
import { SearchIndex } from '../search/search-index.ts';
import { listBackups } from '../store/backups.ts';
import { Database } from '../store/database.ts';
import type { Schema } from '../store/migrate.ts';
import { appdataSchema, timelineSchema } from '../store/schemas.ts';

const [home = '', deletedId = ''] = process.argv.slice(2);

for (const schema of [appdataSchema, timelineSchema]) {
  for (const { path } of listBackups(home, schema)) {
    try {
      forget(path, schema, deletedId);
    } catch (error) {
      console.error(messageOf(error));
      process.exitCode = 1;
    }
  }
}

function forget(path: string, schema: Schema, sessionId: string): void {
  using db = new Database(path);
  db.exec('PRAGMA secure_delete = ON');
  db.transaction(() => {
    if (schema === appdataSchema) markTranscriptsDeleted(db, sessionId);
    else removeFromSearch(db, sessionId);
    removeRows(db, sessionId);
  });
  db.exec('PRAGMA incremental_vacuum');
}

function markTranscriptsDeleted(appdata: Database, sessionId: string): void {
  appdata.run(
    `REPLACE INTO deleted
     SELECT engineSessionId FROM segments WHERE sessionId = ? AND engineSessionId IS NOT NULL`,
    sessionId,
  );
}

function removeFromSearch(db: Database, sessionId: string): void {
  const index = new SearchIndex(db);
  const sql = 'SELECT timeline FROM timelines WHERE sessionId = ?';
  for (const { timeline } of db.all<{ timeline: number }>(sql, sessionId)) index.forget(timeline);
  const steps = index.compact();
  while (!steps.next().done);
}

/** A backup can be of any older version, so its tables are looked up instead of named. */
function removeRows(db: Database, sessionId: string): void {
  const tables = db.all<{ name: string }>(
    `SELECT tables.name FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns
     WHERE tables.type = 'table' AND columns.name = 'sessionId'`,
  );
  for (const { name } of tables) db.run(`DELETE FROM ${name} WHERE sessionId = ?`, sessionId);
}
