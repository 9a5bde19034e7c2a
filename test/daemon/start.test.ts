import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect } from 'vitest';
import { test } from '../world.ts';

const failure = (code: string, words: RegExp) => ({
  code: 1,
  json: [{ error: { code, message: expect.stringMatching(words) } }],
});

test('a busy port is named, and is not kept for the next start', async ({ world }) => {
  const { port } = new URL(world.model.url);
  expect(await world.cli('serve', '--port', port, '--json')).toMatchObject(
    failure('conflict', new RegExp(`Port ${port} is in use.*--port`)),
  );
  expect(new URL(await world.start()).port).not.toBe(port);
});

test.for(['appdata.db', 'timeline.db'])(
  '%s from a newer version is refused and left as it is',
  async (name, { world }) => {
    mkdirSync(world.env.REINS_HOME);
    const path = join(world.env.REINS_HOME, name);
    const db = new DatabaseSync(path);
    db.exec('PRAGMA user_version = 9999');
    db.close();
    const before = readFileSync(path);
    expect(await world.cli('ls', '--json')).toMatchObject(failure('storage', /from a newer Reins/));
    expect(readFileSync(path).equals(before)).toBe(true);
  },
);

test('a home that is a file is named', async ({ world }) => {
  world.env.REINS_HOME = world.write('a-file', '');
  for (const command of ['status', 'serve']) {
    expect(await world.cli(command, '--json')).toMatchObject(
      failure('storage', /a-file as its home/),
    );
  }
});

test('a second daemon names the first and leaves it alone', async ({ world }) => {
  await world.start();
  const { pid } = world.daemon;
  expect(await world.cli('serve', '--json')).toMatchObject(
    failure('conflict', new RegExp(`already running.*pid ${pid}`)),
  );
  expect((await world.cli('status', '--json')).json).toMatchObject([{ pid }]);
});

test('commands that race to start the daemon all get the same one', async ({ world }) => {
  const results = await Promise.all([1, 2, 3, 4, 5].map(() => world.cli('status', '--json')));
  const { pid } = results[0].json[0];
  for (const result of results) expect(result).toMatchObject({ code: 0, json: [{ pid }] });
});
