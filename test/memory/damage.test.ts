import { readFileSync, renameSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { indexed, opened, transcript } from '../history/terminal.ts';
import { ENGINES, test } from '../world.ts';
import { fileOf, forkOf, promptsAfter, rewindTo } from './prompts.ts';

function dropLastTurn(path: string, prompt: string) {
  const bytes = readFileSync(path);
  truncateSync(path, bytes.lastIndexOf('\n', bytes.indexOf(`"${prompt}"`)) + 1);
}

/** In one step, so that the daemon cannot come upon the file half written. */
function replaceFile(path: string, bytes: Buffer) {
  writeFileSync(`${path}.new`, bytes);
  renameSync(`${path}.new`, path);
}

describe.for(ENGINES)('%s', (engine) => {
  test('an emptied transcript takes no row, and the session says so', async ({ world }) => {
    const session = await world.session(engine);
    await session.turn('One');
    const [story, path] = [await session.story(), await fileOf(world, session)];
    await world.stop();
    truncateSync(path);
    await world.start();

    expect(await session.story()).toEqual([...story, 'notice: error']);
    expect((await session.rows()).at(-1)).toHaveProperty('text', expect.stringContaining(path));
    expect((await session.turn('Two')).session.problem.message).toContain('gone or empty');
  });

  test('an emptied transcript that is put back leaves no warning', async ({ world }) => {
    const session = await world.session(engine);
    await session.turn('One');
    const path = await fileOf(world, session);
    const bytes = readFileSync(path);
    truncateSync(path);
    expect(await session.story()).toContain('notice: error');
    replaceFile(path, bytes);
    expect(await promptsAfter(world, session, 'Two')).toEqual(['One', 'Two']);
    expect(await session.story()).not.toContain('notice: error');
  });

  test('damage from before /clear is not said to stop the agent', async ({ world }) => {
    const session = await world.session(engine);
    await session.turn('One');
    const path = await fileOf(world, session);
    await session.turn('/clear');
    truncateSync(path);
    expect((await session.rows()).at(-1)).toHaveProperty(
      'text',
      expect.stringContaining('An earlier transcript'),
    );
    expect(await promptsAfter(world, session, 'Two')).toEqual(['Two']);
  });

  test('a rewound session that is cut short loses no row and repeats none', async ({ world }) => {
    const session = await world.session(engine);
    for (const text of ['One', 'Dropped']) await session.turn(text);
    await rewindTo(session, 'Dropped');
    for (const text of ['Two', 'Three']) await session.turn(text);
    const story = await session.story();
    dropLastTurn(await fileOf(world, session), 'Three');
    expect(await session.story()).toEqual([...story, 'notice: error']);
  });

  test('a transcript that is emptied half read, then put back, reads in order', async ({
    world,
  }) => {
    const file = transcript(world, engine).turn('First', 'Yes.').fill(1000);
    const bytes = readFileSync(file.path);
    const session = await opened(world, file);
    truncateSync(file.path);
    await session.rows();
    replaceFile(file.path, bytes);
    await indexed(world);
    const story = await session.story();
    expect([story[0], story.length]).toEqual(['user: First', 1002]);
  });
});

test('Codex: a fork keeps its rows when the file that it continues is gone', async ({ world }) => {
  const original = await world.session('codex');
  await original.turn('One');
  const fork = await forkOf(world, original);
  await promptsAfter(world, fork, 'Two');
  const story = await fork.story();
  rmSync(await fileOf(world, original));
  expect(await fork.story()).toEqual([...story, 'notice: error']);
});

test('Codex: a damaged first line or compressed file takes no row', async ({ world }) => {
  const [torn, packed] = [1, 2].map(() => transcript(world, 'codex').turn('One', '1'));
  const sessions = [await opened(world, torn), await opened(world, packed)];
  for (const session of sessions) await session.rows();
  replaceFile(torn.path, readFileSync(torn.path).fill(0, 0, 20));
  writeFileSync(`${packed.path}.zst`, Buffer.alloc(statSync(packed.path).size, 1));
  rmSync(packed.path);
  for (const session of sessions)
    expect(await session.story()).toEqual(['user: One', 'assistant: 1', 'notice: error']);
});

test('Codex: a damaged record of the first message repeats no prompt', async ({ world }) => {
  const session = await world.session('codex');
  for (const text of ['One', 'Two']) await session.turn(text);
  const path = await fileOf(world, session);
  const bytes = readFileSync(path);
  const record = bytes.indexOf('"UserMessage"');
  replaceFile(path, bytes.fill(0, record, record + 5));
  expect(await promptsAfter(world, session, 'Three')).toEqual(['One', 'Two', 'Three']);
  expect(await fileOf(world, session)).toBe(path);
});
