// Repairs of a home that the released Reins made.
import { readdirSync, readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { Secrets } from '../../src/daemon/secrets/secrets.ts';
import { Database } from '../../src/daemon/store/database.ts';
import { test } from '../upgrade/released.ts';
import { destroyTable, pathOf, repair, zeroPage } from './damage.ts';

const KEY = 'sk-a-key-in-plain-text';

/** Gives a check that the session and the account's key are as they were. */
async function useRelease(world, released) {
  await released.start();
  await released.cli('accounts', 'add', 'Work', '--engine', 'claude', '--key', { stdin: KEY });
  const [{ sessionId }] = await released.json('new', '--engine', 'codex');
  await released.json('send', sessionId, 'Hello', '--wait');
  await released.call('session.organize', { sessionId, title: 'My own title' });
  await released.stop();
  expect(filesWithKey(world)).toEqual([pathOf(world, 'appdata')]);

  return async () => {
    expect((await world.call('session.list', {})).sessions).toMatchObject([
      { sessionId, title: 'My own title' },
    ]);
    const { rows } = await world.call('timeline.page', { sessionId });
    expect(rows).toMatchObject([{ text: 'Hello' }, { text: 'echo: Hello' }]);
    const { accounts } = await world.call('account.list', {});
    const { accountId } = accounts.find(({ name }) => name === 'Work');
    expect(await new Secrets(world.env.REINS_HOME).read(`account ${accountId}`)).toBe(KEY);
    expect(filesWithKey(world)).toEqual([]);
  };
}

function filesWithKey(world) {
  return readdirSync(world.env.REINS_HOME, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((path) => readFileSync(path).includes(KEY));
}

function zeroListOfTables(path) {
  const db = new Database(path);
  const pages = db.all("SELECT pageno FROM dbstat WHERE name = 'sqlite_schema'");
  db.close();
  for (const { pageno } of pages) zeroPage(path, pageno);
}

const DAMAGE = {
  'a table': (path, name) => destroyTable(path, name === 'appdata' ? 'rules' : 'usage'),
  'the list of tables': zeroListOfTables,
};

test.for(Object.keys(DAMAGE))(
  'a home with damage to %s is repaired and upgraded, and no plain key is left',
  async (part, { world, released }) => {
    const expectAllKept = await useRelease(world, released);
    for (const name of ['appdata', 'timeline']) DAMAGE[part](pathOf(world, name), name);
    expect((await world.cli('ls')).stderr).toContain('reins repair');
    await repair(world);
    await expectAllKept();
  },
);

test('an emptied appdata.db is not taken for a new home', async ({ world, released }) => {
  await useRelease(world, released);
  truncateSync(pathOf(world, 'appdata'));
  expect((await world.cli('ls')).stderr).toContain('reins repair');
  await repair(world);
  expect((await world.cli('ls', '--json')).json).toMatchObject([{ title: 'Hello' }]);
});
