import { ReinsError } from '../protocol/errors.ts';
import { firstTables } from './migrations/001-first-tables.ts';
import type { Query, Sql } from './sql.ts';

/** Takes the database one version further, in SQL that both SQLite and PostgreSQL accept. */
export type Migration = (query: Query) => Promise<void>;

/** In the order of their numbers. A migration that has been released is never edited. */
export const relayMigrations: readonly Migration[] = [firstTables];

/** Backs the database up, then runs the migrations that it lacks. They commit together. */
export function migrate(sql: Sql, migrations = relayMigrations): Promise<void> {
  return sql.changeSchema(async (query) => {
    await query('CREATE TABLE IF NOT EXISTS migrations (version INTEGER PRIMARY KEY)');
    const { length: done } = await query('SELECT version FROM migrations');
    if (done > migrations.length) {
      throw new ReinsError(
        'storage',
        "The relay's database is from a newer Reins. Update Reins to open it.",
      );
    }
    if (done > 0 && done < migrations.length) await sql.backUp(query, `relay_version_${done}`);
    for (const [index, migration] of [...migrations.entries()].slice(done)) {
      await migration(query);
      await query('INSERT INTO migrations VALUES ($1)', index + 1);
    }
  });
}
