import { once } from 'node:events';
import { readdirSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { say } from '../../scripted/model.ts';
import { LoadedSessions } from '../../src/daemon/sessions/loaded-sessions.ts';
import { Database } from '../../src/daemon/store/database.ts';
import { pruneOperations } from '../../src/daemon/store/operations.ts';
import { test } from '../world.ts';

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));

test('deleting a session gives its room back, and takes it out of every backup', async ({
  world,
}) => {
  const [doomed, kept] = [await world.session('codex'), await world.session('codex')];
  const words = () => Array.from({ length: 25_000 }, () => crypto.randomUUID()).join(' ');
  await doomed.turn(`A regrettable secret ${words()}`);
  await doomed.turn(words());
  await kept.turn(world.model.script('Stay', [say('A lasting answer')]));
  await expect.poll(() => world.call('history.indexing', {})).toMatchObject({ sessionsLeft: 0 });
  expect((await world.cli('backup', '--json')).json[0].paths).toHaveLength(2);
  const home = world.env.REINS_HOME;
  const databases = () => filesIn(home).filter((path) => /\.db(-wal)?$/.test(path));
  const megabytes = () => databases().reduce((sum, path) => sum + statSync(path).size, 0) / 1e6;
  expect(megabytes()).toBeGreaterThan(10);

  await doomed.call('session.delete');
  await world.stop();
  const holding = (text) => databases().filter((path) => readFileSync(path).includes(text));
  expect(holding('A regrettable secret')).toEqual([]);
  expect(holding('A lasting answer')).toHaveLength(2);
  await world.start();
  await expect.poll(megabytes).toBeLessThan(1.5);
  expect((await world.cli('search', 'lasting answer', '--json')).json).toHaveLength(1);
});

test('an old operation is forgotten only once its message and session are gone', async ({
  world,
}) => {
  const [doomed, kept] = [await world.session('codex'), await world.session('codex')];
  const operationId = crypto.randomUUID();
  const receipt = await kept.send('Once', { operationId });
  await doomed.turn('Soon gone');
  await kept.rest();
  await doomed.call('session.delete');
  await world.stop();
  {
    using db = new Database(join(world.env.REINS_HOME, 'appdata.db'));
    const count = () => db.all('SELECT 1 FROM operations').length;
    pruneOperations(db);
    expect(count()).toBe(4);
    db.run('UPDATE operations SET at = at - ?', 31 * 24 * 60 * 60 * 1000);
    pruneOperations(db);
    expect(count()).toBe(2);
  }
  await world.start();
  expect(await kept.send('Once', { operationId })).toEqual(receipt);
});

test('only sessions that are held, busy or recently used stay in memory', () => {
  const loaded = new LoadedSessions((sessionId) => ({
    runner: { activity: sessionId === 'busy' ? 'working' : undefined },
    conversation: { sessionId, history: { close: () => undefined } },
  }));
  const hold = loaded.hold('held');
  for (const id of ['held', 'busy', ...Array(500).keys()]) loaded.use(String(id));
  const ids = () => loaded.all().map(({ conversation }) => conversation.sessionId);
  expect(ids()).toHaveLength(52);
  expect(ids().slice(0, 3)).toEqual(['held', 'busy', '450']);
  hold[Symbol.dispose]();
  expect(ids().slice(0, 2)).toEqual(['busy', '450']);
});

test('a session on screen goes on updating while many others are opened', async ({ world }) => {
  const watched = await world.session('codex');
  await watched.turn('Before');
  for (let count = 0; count < 60; count++) {
    const operationId = crypto.randomUUID();
    await world.call('session.create', { engine: 'codex', cwd: world.project, operationId });
  }
  await watched.send('After');
  expect(await watched.row((row) => row.text === 'echo: After')).toMatchObject({
    kind: 'assistant',
  });
});

test.for(['deleted', 'moved'])('a daemon whose home is %s ends', async (fate, { world }) => {
  await world.start();
  const first = world.daemon;
  const exited = once(first, 'exit');
  if (fate === 'deleted') rmSync(world.env.REINS_HOME, { recursive: true });
  else renameSync(world.env.REINS_HOME, join(world.home, 'moved'));
  await world.start();
  const session = await world.session('codex');
  await exited;
  await session.turn('Hello');
  expect((await world.cli('status', '--json')).json).toMatchObject([{ pid: world.daemon.pid }]);
  await world.restart('SIGKILL');
  expect(await session.story()).toEqual(['user: Hello', 'assistant: echo: Hello']);
});
