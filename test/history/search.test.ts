import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  utimesSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { gate, say } from '../../scripted/model.ts';
import { ENGINES, test, type World } from '../world.ts';
import { indexed, opened, transcript } from './terminal.ts';

async function found(world: World, text: string, filters = {}) {
  await indexed(world);
  return (await world.call('history.search', { text, ...filters })).hits;
}

describe.for(ENGINES)('%s', (engine) => {
  test('finds messages, commands, output, diffs and paths, in any script, and takes nothing as syntax', async ({
    world,
  }) => {
    const file = transcript(world, engine).add(
      { kind: 'user', text: '请修复缓存问题，Привет, cafe\u0301 🐎' },
      {
        kind: 'command',
        command: 'grep -r "a" OR NEAR(b*) --go',
        output: '\u001b[31mre\u001b[0md alert: 100%_done',
      },
      {
        kind: 'edit',
        path: join(world.project, 'src/billing.ts'),
        before: 'old',
        after: 'const parseInvoiceTotal = 1;',
      },
      { kind: 'assistant', text: 'Fixed: abcd and bcde, 好' },
    );
    const rows = await (await opened(world, file)).rows();
    const expected = {
      缓存: 0,
      题: 0,
      привет: 0,
      café: 0,
      '🐎': 0,
      '"a" OR': 1,
      'NEAR(b*)': 1,
      '--go': 1,
      go: 1,
      '*': 1,
      '%_': 1,
      'red alert': 1,
      'alert grep': 1,
      invoicetot: 2,
      'src/billing': 2,
      好: 3,
    };
    for (const [text, index] of Object.entries(expected)) {
      expect(
        (await found(world, text)).map(({ rowId }) => rowId),
        text,
      ).toEqual([rows[index].id]);
    }
    for (const text of [
      'abcde',
      'alert OR nothing',
      'alert Fixed',
      'a.e',
      '缓题',
      '31m',
      "'); DROP TABLE rows; --",
      '^',
      'text:abcd',
    ]) {
      expect(await found(world, text), text).toEqual([]);
    }
    const [{ snippet, marks }] = await found(world, 'ABCD bcde');
    expect(marks.map(({ start, end }) => snippet.slice(start, end))).toEqual(['abcd', 'bcde']);
  });

  test("finds what Reins's own run has said, while it still runs", async ({ world }) => {
    const session = await world.session(engine);
    const pause = gate();
    await session.send(world.model.script('Speak', [say('A rare albatross.'), say('And'), pause]));
    const { id: rowId } = await session.row(
      (row) => row.kind === 'assistant' && row.status === 'done',
    );
    const { hits } = await world.call('history.search', { text: 'albatross' });
    expect(hits).toMatchObject([{ sessionId: session.sessionId, rowId }]);
  });

  test("deleting leaves no trace and is for good, and takes the engine's file only if told to", async ({
    world,
  }) => {
    const [kept, gone] = [
      transcript(world, engine).turn('A secretword', 'Noted.'),
      transcript(world, engine).turn('Another', 'Noted.'),
    ];
    const session = await opened(world, kept);
    await session.turn('That secretword again');
    expect(await found(world, 'secretword')).toHaveLength(3);

    await session.call('session.delete');
    await world.call('session.delete', { sessionId: gone.id, transcript: true });
    expect([existsSync(kept.path), existsSync(gone.path)]).toEqual([true, false]);
    const stored = readdirSync(world.env.REINS_HOME, {
      recursive: true,
      withFileTypes: true,
    }).filter((entry) => entry.isFile());
    expect(
      stored.filter(({ parentPath, name }) =>
        readFileSync(join(parentPath, name)).includes('secretword'),
      ),
    ).toEqual([]);
    await expect(session.call('timeline.page')).rejects.toMatchObject({ code: 'not-found' });

    kept.turn('Once more, secretword', 'Noted.');
    await world.restart();
    expect(await found(world, 'secretword')).toEqual([]);
    expect((await world.call('session.list', {})).sessions).toEqual([]);
    expect(world.log).toBe('');
  });
});

test('filters by project, engine, kind and session, newest first', async ({ world }) => {
  const other = join(world.home, 'project-two');
  mkdirSync(other);
  const files = [
    transcript(world, 'codex'),
    transcript(world, 'claude'),
    transcript(world, 'claude', other),
  ];
  for (const [age, file] of files.entries())
    utimesSync(file.turn('A needle?', 'A needle.').path, 1e9 - age, 1e9 - age);
  await world.start();
  const where = async (filters) =>
    (await found(world, 'needle', filters)).map(
      (hit) => `${files.findIndex(({ id }) => id === hit.sessionId)} ${hit.kind}`,
    );
  expect(await where({ limit: 3 })).toEqual(['0 assistant', '0 user', '1 assistant']);
  expect(await where({ cwd: world.project, kind: 'user' })).toEqual(['0 user', '1 user']);
  expect(await where({ engine: 'claude', kind: 'user' })).toEqual(['1 user', '2 user']);
  expect(await where({ sessionId: files[2].id })).toEqual(['2 assistant', '2 user']);
  expect((await world.call('history.search', { text: 'needle', limit: 5 })).more).toBe(true);
  await expect(found(world, 'needle', { engine: 'other' })).rejects.toThrow('There is no engine');
  await expect(found(world, ' ')).rejects.toThrow('give some text');
});

test('finds each hit once, in order, among many sessions', async ({ world }) => {
  const files = Array.from({ length: 25 }, (_, age) => {
    const file = transcript(world, ENGINES[age % 2]).turn(age % 3 ? 'Hay' : 'A needle', 'Yes.');
    utimesSync(file.path, 1e9 - age, 1e9 - age);
    return file;
  });
  await world.start();
  expect((await found(world, 'needle')).map(({ sessionId }) => sessionId)).toEqual(
    files.filter((_, age) => age % 3 === 0).map(({ id }) => id),
  );
});

test("a session takes the engine's title until the person gives it one, and keeps its marks", async ({
  world,
}) => {
  const file = transcript(world, 'claude').turn('First words\nand more', 'Yes.');
  const session = await opened(world, file);
  const summary = async () => (await world.call('session.list', {})).sessions[0];
  const entitle = (line: object) => appendFileSync(file.path, `${JSON.stringify(line)}\n`);
  expect(await summary()).toMatchObject({ title: 'First words', unread: false });
  entitle({ type: 'ai-title', aiTitle: 'A summary' });
  await expect.poll(summary).toMatchObject({ title: 'A summary' });

  await session.call('session.organize', {
    title: ' Mine\n',
    pinned: true,
    archived: true,
    unread: false,
  });
  await world.stop();
  entitle({ type: 'ai-title', aiTitle: 'Another summary' });
  // A title is nothing to read, and an answer is no message that would bring the session back.
  file.add({ kind: 'assistant', text: 'One more thing.' });
  await world.start();
  expect(await summary()).toMatchObject({
    title: 'Mine',
    pinned: true,
    archived: true,
    unread: true,
  });

  await world.stop();
  entitle({ type: 'custom-title', customTitle: 'From the terminal' });
  await world.start();
  expect(await summary()).toMatchObject({ title: 'From the terminal', archived: true });
});
