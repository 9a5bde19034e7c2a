// Migrations that a later Reins might have run on what today's app has stored, in a real browser.
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { build } from 'vite';
import { expect } from 'vitest';
import type { Migration } from '../../src/ui/storage/migrate.ts';
import { App, test as base } from '../app/app.ts';
import type { World } from '../world.ts';

const [{ output }] = await build({
  configFile: false,
  logLevel: 'silent',
  build: {
    write: false,
    lib: {
      entry: join(import.meta.dirname, '../../src/ui/storage/migrate.ts'),
      formats: ['iife'],
      name: 'storage',
    },
  },
});

/** Its window can have more tabs. */
const test = base.extend<{ app: App }>({
  app: async ({ browser, world }, use) => {
    const context = await browser.newContext();
    await use(new App(await context.newPage(), world));
    await context.close();
  },
});

/** Moves every draft from `localStorage` to a new table, and renames a field of unsent messages. */
const moveDrafts: Migration = ({ local, tables }) => {
  const drafts = [...local].filter(([name]) => name.startsWith('reins.draft.'));
  for (const [name] of drafts) local.delete(name);
  tables.set(
    'drafts',
    drafts.map(([key, text]) => ({ key, value: { text } })),
  );
  for (const entry of tables.get('unsent')) entry.value = { words: entry.value.message.text };
};

/** Leaves a draft and an unsent message, and gives a tab of the same origin that runs no app. */
async function storeWork(app: App, world: World) {
  await app.openSession();
  const url = app.page.url();
  const blank = await app.page.context().newPage();
  await blank.goto(new URL('/manifest.json', url).href);
  await world.stop();
  await app.send('Unsent');
  await app.composer.fill('A draft');
  await expect.poll(async () => (await contents(blank)).tables.unsent).toHaveLength(1);
  return { url, blank };
}

/** Opens the storage as a Reins with these further migrations would. */
function migrateWith(page: Page, ...further: Migration[]) {
  return page.evaluate(`(async () => {
    ${output[0].code}
    const today = Array(storage.localVersion()).fill(() => undefined);
    (await storage.openStorage([...today, ${further.join()}], () => undefined)).close();
  })()`);
}

function contents(page: Page) {
  return page.evaluate(async () => {
    const result = (request: IDBRequest) =>
      new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const database = await result(indexedDB.open('reins'));
    const read = (name: string) => database.transaction(name).objectStore(name);
    const tables = {};
    for (const name of database.objectStoreNames)
      if (name !== 'migration') tables[name] = await result(read(name).getAll());
    const copy = await result(read('migration').get('backup'));
    const backup = copy && { local: [...copy.local.values()], unsent: copy.tables.get('unsent') };
    database.close();
    return {
      version: database.version,
      local: Object.values<string>(localStorage).toSorted(),
      tables,
      backup,
    };
  });
}

test('a migration changes both stores, after a copy of the old data', async ({ app, world }) => {
  const { blank } = await storeWork(app, world);
  await app.page.close();
  await migrateWith(blank, moveDrafts);

  const { local, tables, backup } = await contents(blank);
  expect(tables).toMatchObject({ drafts: [{ text: 'A draft' }], unsent: [{ words: 'Unsent' }] });
  expect(local).not.toContain('A draft');
  expect(backup.local).toContain('A draft');
  expect(backup.unsent).toMatchObject([{ value: { message: { text: 'Unsent' } } }]);
});

test('a migration that fails, or does not fit, changes nothing', async ({ app, world }) => {
  const { blank, url } = await storeWork(app, world);
  await app.page.close();
  const before = await contents(blank);
  const failures: [Migration, RegExp][] = [
    [() => JSON.parse('{'), /JSON/],
    [({ local }) => void local.set('reins.huge', 'x'.repeat(2e7)), /quota/],
    [({ tables }) => void tables.set('odd', [{ key: 1, value: () => 1 }]), /cloned/],
  ];
  for (const [failing, cause] of failures) {
    await expect(migrateWith(blank, moveDrafts, failing)).rejects.toThrow(cause);
    expect(await contents(blank)).toEqual(before);
  }

  await world.start();
  await blank.goto(url);
  const again = new App(blank, world);
  await again.answered('echo: Unsent');
  expect(await again.composer.inputValue()).toBe('A draft');
});

test('a migration that was cut short between the two stores is finished', async ({
  app,
  world,
}) => {
  const { blank } = await storeWork(app, world);
  await app.page.close();
  // The tab dies at the moment when IndexedDB has committed.
  await blank.evaluate(() => Reflect.deleteProperty(IDBDatabase.prototype, 'transaction'));
  await expect(migrateWith(blank, moveDrafts)).rejects.toThrow('not a function');

  const next = await blank.context().newPage();
  await world.start();
  await next.goto(blank.url());
  expect((await contents(next)).local).toContain('A draft');
  await migrateWith(next, moveDrafts);
  const { local, tables } = await contents(next);
  expect(local).not.toContain('A draft');
  expect(tables).toMatchObject({ drafts: [{ text: 'A draft' }], unsent: [{ words: 'Unsent' }] });
});

test("an open app makes way for a newer one's migration, and then refuses its data", async ({
  app,
}) => {
  await app.openSession();
  await app.composer.fill('A draft');
  const blank = await app.page.context().newPage();
  await blank.goto(new URL('/manifest.json', app.page.url()).href);
  await migrateWith(blank, moveDrafts);
  const migrated = await contents(blank);

  const refusal = app.page.getByRole('alert').getByText('A newer Reins has been used');
  await refusal.waitFor();
  expect([await app.composer.count(), await contents(blank)]).toEqual([0, migrated]);

  // Either store alone is enough to tell.
  await blank.evaluate(() => localStorage.removeItem('reins.storage-version'));
  await app.page.reload();
  await refusal.waitFor();
  expect(await app.composer.isVisible()).toBe(false);
});
