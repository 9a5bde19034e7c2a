import { readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { indexed, opened, transcript } from '../history/terminal.ts';
import { ENGINES, test } from '../world.ts';
import { fileOf, forkOf, promptsAfter, rewindTo } from './prompts.ts';

function dropLastTurn(path: string, prompt: string) {
  const bytes = readFileSync(path);
  truncateSync(path, bytes.lastIndexOf('\n', bytes.indexOf(`"${prompt}"`)) + 1);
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
    writeFileSync(file.path, bytes);
    await indexed(world);
    const story = await session.story();
    expect([story[0], story.length]).toEqual(['user: First', 1003]);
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
  writeFileSync(torn.path, readFileSync(torn.path).fill(0, 0, 20));
  writeFileSync(`${packed.path}.zst`, Buffer.alloc(statSync(packed.path).size, 1));
  rmSync(packed.path);
  for (const session of sessions)
    expect(await session.story()).toEqual(['user: One', 'assistant: 1', 'notice: error']);
});
