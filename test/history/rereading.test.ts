import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { gate, run, say } from '../../scripted/model.ts';
import { Database } from '../../src/daemon/store/database.ts';
import { ENGINES, test } from '../world.ts';
import { indexed } from './terminal.ts';

/** Leaves the stored rows as a worse reader would have. */
async function asOlderReaderLeftIt(world, sql) {
  await indexed(world);
  await world.stop();
  using db = new Database(join(world.env.REINS_HOME, 'timeline.db'));
  db.exec(`${sql}; UPDATE files SET reader = 1;
    UPDATE transcripts SET progress = json_remove(progress, '$.reader')`);
}

const withoutPlace = (rows) =>
  rows.map(({ position: _position, revision: _revision, ...row }) => row);

describe.for(ENGINES)('%s', (engine) => {
  test('a newer reader corrects, adds and removes rows, and keeps what was only seen live', async ({
    world,
  }) => {
    const session = await world.session(engine);
    await session.turn(world.model.script('First', [run('echo walrus')], [say('An answer')]));
    const pause = gate();
    await session.send(world.model.script('Second', [say('Cut short'), pause]));
    await session.row((row) => row.text === 'Cut short');
    await session.call('session.stop');
    await session.rest();
    await session.turn('Third');
    const before = await session.rows();
    expect(await session.story()).toContain('notice: stopped');

    await asOlderReaderLeftIt(
      world,
      `DELETE FROM search; UPDATE rows SET indexed = 0;
       DELETE FROM rows WHERE kind = 'command';
       UPDATE rows SET position = position - 1, head = json_set(head, '$.position', position - 1)
         WHERE position > 1;
       UPDATE rows SET head = replace(head, 'An answer', '<raw>An answer</raw>');
       INSERT INTO rows (timeline, id, position, epoch, transcript, offset, kind, head)
         SELECT timeline, 'noise', 99, 0, transcript, offset, kind,
           json_set(head, '$.id', 'noise', '$.position', 99)
         FROM rows WHERE position = 1`,
    );
    await world.start();
    await indexed(world);
    const after = await session.rows();
    expect(after.map(({ id }) => id)).toEqual(before.map(({ id }) => id));
    expect(before).toMatchObject(withoutPlace(after));
    for (const word of ['walrus', 'echo: Third'])
      expect((await world.cli('search', word, '--json')).json).toHaveLength(1);
  });

  test('reading again brings back nothing that was rewound, and doubles nothing', async ({
    world,
  }) => {
    const session = await world.session(engine);
    for (const text of ['Kept', 'Rewound']) await session.turn(text);
    const { id } = (await session.rows()).find(({ text }) => text === 'Rewound');
    await world.cli('rewind', session.sessionId, id);
    await session.turn('Instead');
    const before = await session.rows();
    expect(before).toHaveLength(4);

    await asOlderReaderLeftIt(world, "DELETE FROM rows WHERE head ->> 'text' = 'echo: Rewound'");
    await world.start();
    await indexed(world);
    expect(withoutPlace(await session.rows())).toEqual(withoutPlace(before));
  });
});
