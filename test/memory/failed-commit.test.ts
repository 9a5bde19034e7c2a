import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect } from 'vitest';
import { opened, transcript } from '../history/terminal.ts';
import { test, type World } from '../world.ts';
import { rewindTo, promptsAfter, textsOf } from './prompts.ts';

/** Makes one kind of write to `timeline.db` fail, as a full disk would, until it is disposed of. */
function failingWrites(world: World, kind: string): Disposable {
  const db = new DatabaseSync(join(world.env.REINS_HOME, 'timeline.db'), { timeout: 10_000 });
  db.exec(`CREATE TRIGGER failure BEFORE ${kind} BEGIN SELECT RAISE(ABORT, 'no room'); END`);
  return {
    [Symbol.dispose]() {
      db.exec('DROP TRIGGER failure');
      db.close();
    },
  };
}

test('rows whose commit fails reach no screen, and come once it works', async ({ world }) => {
  const file = transcript(world, 'claude').turn('One', '1');
  const session = await opened(world, file);
  const shown = () => session.view.window.get().rows.map((row) => 'text' in row && row.text);
  await session.row(({ kind }) => kind === 'assistant');
  {
    using _failing = failingWrites(world, 'UPDATE ON transcripts');
    file.turn('Two', '2');
    await expect(session.rows()).rejects.toThrow('no room');
    expect(shown()).toEqual(['One', '1']);
  }
  await session.rows();
  await expect.poll(shown).toEqual(['One', '1', 'Two', '2']);
});

test('a rewind whose rows could not be hidden is completed later', async ({ world }) => {
  const session = await world.session('codex');
  for (const text of ['A', 'B']) await session.turn(text);
  {
    using _failing = failingWrites(world, 'UPDATE OF hidden ON rows');
    await expect(rewindTo(session, 'B')).rejects.toThrow('no room');
  }
  expect(await promptsAfter(world, session, 'C')).toEqual(await textsOf(session));
});
