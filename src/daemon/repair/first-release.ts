/** Reins 0.1.0 kept no backup and no spare first page, so its files need other help. */
import { existsSync } from 'node:fs';
import { DRAFT_SUFFIX, removeDatabase } from '../../platform/sqlite-files.ts';
import { databasePath } from '../store/backups.ts';
import { Database } from '../store/database.ts';
import { readPage, writePage } from '../store/first-page.ts';
import { migrate, type Schema } from '../store/migrate.ts';

/** In a file that can shrink, the second page is a map of the others, which begins with this byte. */
const PAGE_MAP_START = 1;

/** This goes by the second page, since the header may be lost. The database must be closed. */
export function isFromFirstRelease(home: string, schema: Schema): boolean {
  const path = databasePath(home, schema);
  return existsSync(path) && readPage(path, 2)[0] !== PAGE_MAP_START;
}

/** That release made every file in the same way, so a new one has the same list of tables. */
export function restoreListOfTables(schema: Schema, copy: string): void {
  const template = copy + DRAFT_SUFFIX;
  try {
    for (const page of makeTemplate(schema, template))
      writePage(copy, page, readPage(template, page));
  } finally {
    removeDatabase(template);
  }
}

/** Gives the numbers of the pages that hold its list of tables. */
function makeTemplate(schema: Schema, path: string): number[] {
  using db = new Database(path);
  db.exec('PRAGMA journal_mode = WAL');
  migrate(db, { ...schema, migrations: schema.migrations.slice(0, 1) });
  const sql = "SELECT pageno FROM dbstat WHERE name = 'sqlite_schema'";
  return db.all<{ pageno: number }>(sql).map(({ pageno }) => pageno);
}
