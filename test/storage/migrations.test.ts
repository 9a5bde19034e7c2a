import { spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { listBackups } from '../../src/daemon/store/backups.ts';
import { Database } from '../../src/daemon/store/database.ts';
import { replaceFirstPage } from '../../src/daemon/store/first-page.ts';
import { releaseFreePages } from '../../src/daemon/store/free-space.ts';
import { closeDatabase, openDatabase } from '../../src/daemon/store/open.ts';
import { appdataSchema } from '../../src/daemon/store/schemas.ts';
import { migrate, relayMigrations } from '../../src/relay/schema.ts';
import { openPostgres, openSqlite } from '../../src/relay/sql.ts';
import { SERVERS, startCluster } from '../remote/cluster.ts';
import { test } from '../world.ts';
import { zeroPage } from './damage.ts';

const VERSION = appdataSchema.migrations.length;
const withNext = (...next) => ({
  ...appdataSchema,
  migrations: [...appdataSchema.migrations, ...next],
});
const messagesIn = (db) => db.all('SELECT text FROM outbox').map(({ text }) => text);

async function homeWithMessage(world) {
  await (await world.session('codex')).turn('Keep me');
  await world.stop();
  return world.env.REINS_HOME;
}

function rebuildSessions(db) {
  const { sql } = db.get("SELECT sql FROM sqlite_schema WHERE name = 'sessions'");
  db.exec(`${sql.replace('sessions', 'rebuilt')}; INSERT INTO rebuilt SELECT * FROM sessions;
    DROP TABLE sessions; ALTER TABLE rebuilt RENAME TO sessions`);
}

test('a migration that rebuilds a table keeps the rows that refer to it, after a backup', async ({
  world,
}) => {
  const home = await homeWithMessage(world);
  using db = await openDatabase(home, withNext(rebuildSessions));
  expect([db.version, messagesIn(db)]).toEqual([VERSION + 1, ['Keep me']]);

  const { path } = listBackups(home, appdataSchema).find(({ occasion }) => occasion === 'upgrade');
  using backup = new Database(path);
  expect([backup.version, messagesIn(backup)]).toEqual([VERSION, ['Keep me']]);
  db.run('DELETE FROM sessions');
  expect(messagesIn(db)).toEqual([]);
});

test('a migration that would strand rows is undone', async ({ world }) => {
  const home = await homeWithMessage(world);
  const careless = withNext((db) => db.exec('DELETE FROM sessions'));
  await expect(openDatabase(home, careless)).rejects.toThrow('so it was not changed');
  await world.start();
  expect((await world.call('session.list', {})).sessions).toHaveLength(1);
});

test('an upgrade that is killed half-way leaves the old data whole', async ({ world }) => {
  const home = await homeWithMessage(world);
  const store = new URL('../../src/daemon/store/', import.meta.url);
  const upgrade = `
    const { openDatabase } = await import('${store.href}open.ts');
    const { appdataSchema: schema } = await import('${store.href}schemas.ts');
    const next = [(db) => db.exec('DROP TABLE outbox'), () => process.kill(process.pid, 'SIGKILL')];
    await openDatabase(process.env.REINS_HOME, { ...schema, migrations: [...schema.migrations, ...next] });`;
  const { signal } = spawnSync(process.execPath, ['--input-type=module', '-e', upgrade], {
    env: world.env,
  });
  expect(signal).toBe('SIGKILL');
  using db = await openDatabase(home, appdataSchema);
  expect([db.version, messagesIn(db)]).toEqual([VERSION, ['Keep me']]);
});

test('the spare first page still fits after an upgraded file has shrunk', async ({ world }) => {
  const home = await homeWithMessage(world);
  // The pages that list the new tables end up behind the long value, and move when that goes.
  const schema = withNext((db) => {
    db.run("INSERT INTO settings VALUES ('long', ?)", 'x'.repeat(1e6));
    for (let n = 0; n < 10; n++) db.exec(`CREATE TABLE added${n} (${'column'.repeat(200)})`);
  });
  const db = await openDatabase(home, schema);
  db.run("DELETE FROM settings WHERE name = 'long'");
  Array.from(releaseFreePages(db));
  closeDatabase(home, schema, db);

  replaceFirstPage(home, schema, db.path);
  using restored = new Database(db.path);
  expect(messagesIn(restored)).toEqual(['Keep me']);
});

test('a first page that is damaged while Reins runs does not replace the spare', async ({
  world,
}) => {
  const home = await homeWithMessage(world);
  const db = await openDatabase(home, appdataSchema);
  zeroPage(db.path, 1);
  closeDatabase(home, appdataSchema, db);

  replaceFirstPage(home, appdataSchema, db.path);
  using restored = new Database(db.path);
  expect(messagesIn(restored)).toEqual(['Keep me']);
});

describe.for(['SQLite', 'PostgreSQL'])("the relay's database in %s", (kind) => {
  const computersIn = (sql, table = 'computers') =>
    sql.transaction((query) => query(`SELECT id FROM ${table}`));

  async function withComputer(world, skip) {
    if (kind === 'PostgreSQL' && !SERVERS.every(Boolean)) skip('It needs PostgreSQL and NATS.');
    const folder = join(world.home, 'relay');
    mkdirSync(folder);
    const sql =
      kind === 'SQLite'
        ? openSqlite(folder)
        : await openPostgres((await startCluster(world, 0)).env.DATABASE_URL);
    world.onClose(() => sql.close());
    await migrate(sql);
    await sql.transaction(async (query) => {
      await query("INSERT INTO accounts VALUES ('mine', 'here', NULL, 0)");
      await query("INSERT INTO computers VALUES ('laptop', 'mine', 1, 0)");
    });
    return { sql, folder };
  }

  test('is backed up before a migration, and keeps its rows when a table is rebuilt', async ({
    world,
    skip,
  }) => {
    const { sql, folder } = await withComputer(world, skip);
    async function rebuildAccounts(query) {
      await query('CREATE TABLE rebuilt (account TEXT PRIMARY KEY)');
      await query('INSERT INTO rebuilt SELECT account FROM accounts');
      await query(`DROP TABLE accounts ${kind === 'SQLite' ? '' : 'CASCADE'}`);
      await query('ALTER TABLE rebuilt RENAME TO accounts');
    }
    await migrate(sql, [...relayMigrations, rebuildAccounts]);
    expect(await computersIn(sql)).toEqual([{ id: 'laptop' }]);

    const backup = `relay_version_${relayMigrations.length}`;
    using file = kind === 'SQLite' ? new Database(join(folder, `${backup}.db`)) : undefined;
    const kept =
      file?.all('SELECT id FROM computers') ?? (await computersIn(sql, `${backup}.computers`));
    expect(kept).toEqual([{ id: 'laptop' }]);
  });

  test('is left whole by a migration that fails', async ({ world, skip }) => {
    const { sql } = await withComputer(world, skip);
    const failing = [(query) => query('DELETE FROM computers'), (query) => query('NONSENSE')];
    await expect(migrate(sql, [...relayMigrations, ...failing])).rejects.toThrow('syntax error');
    await migrate(sql);
    expect(await computersIn(sql)).toEqual([{ id: 'laptop' }]);
  });
});
