import { cpSync, rmSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { gate, run, say } from '../../scripted/model.ts';
import { listBackups } from '../../src/daemon/store/backups.ts';
import { appdataSchema } from '../../src/daemon/store/schemas.ts';
import { indexed, opened, transcript } from '../history/terminal.ts';
import { ENGINES, test } from '../world.ts';
import {
  destroyTable,
  PAGE_BYTES,
  pathOf,
  removeBackups,
  repair,
  zeroPage,
  zeroPageHolding,
} from './damage.ts';

/** A session with a rewind, a stopped turn and a message that is held. */
async function usedSession(world, engine) {
  const session = await world.session(engine);
  await session.turn(world.model.script('Kept', [run('echo walrus')], [say('Done')]));
  await session.turn('Rewound');
  const { id } = (await session.rows()).find(({ text }) => text === 'Rewound');
  await world.cli('rewind', session.sessionId, id);
  await session.send(world.model.script('Slow', [say('Cut short'), gate()]));
  await session.row(({ text }) => text === 'Cut short');
  await session.send('Held', { queue: true });
  await session.call('session.stop');
  await session.rest();
  return session;
}

async function expectMemory(world, session) {
  await session.turn('Next');
  const sent = JSON.stringify(world.model.requests.at(-1));
  expect(['Kept', 'Rewound', 'Slow', 'Held'].filter((text) => sent.includes(text))).toEqual([
    'Kept',
    'Slow',
  ]);
}

describe.for(ENGINES)('%s', (engine) => {
  test('with the first page of both databases zeroed and no backup, nothing is lost', async ({
    world,
  }) => {
    const session = await usedSession(world, engine);
    const story = await session.story();
    await world.stop();
    removeBackups(world);
    for (const name of ['appdata', 'timeline']) zeroPage(pathOf(world, name), 1);
    expect(await world.cli('doctor')).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/FIX +appdata\.db.*\nFIX +timeline\.db.*reins repair/),
      stderr: expect.stringMatching(/appdata\.db.*damaged.*reins repair/),
    });

    await repair(world);
    expect(await session.story()).toEqual(story);
    expect((await session.rest()).outbox).toMatchObject([
      { text: 'Held', state: 'stored', held: true },
    ]);
    await expectMemory(world, session);
  });

  test('without appdata.db or a backup, sessions come back from the timeline and transcripts', async ({
    world,
  }) => {
    const session = await usedSession(world, engine);
    const [story, [first]] = [await session.story(), await session.rows()];
    await world.stop();
    removeBackups(world);
    rmSync(pathOf(world, 'appdata'));
    expect((await world.cli('ls')).stderr).toContain('reins repair');
    expect((await world.cli('doctor')).stdout).toMatch(/FIX +appdata\.db.*missing.*reins repair/);

    expect(await repair(world)).toMatch(/no backup.*waiting messages/);
    expect((await world.cli('ls', '--json')).json).toMatchObject([
      { sessionId: session.sessionId, engine, cwd: world.project },
    ]);
    await session.send(first.text, { operationId: first.operationId });
    await session.rest();
    expect(await session.story()).toEqual(story);
    await expectMemory(world, session);
  });

  test('without timeline.db, a session shows what its agent remembers', async ({ world }) => {
    const session = await usedSession(world, engine);
    await world.stop();
    rmSync(pathOf(world, 'timeline'));
    await world.start();
    await indexed(world);
    const messages = (await session.story()).filter((line) => line.startsWith('user'));
    expect(messages).toEqual(['user: Kept', 'user: Slow']);
    expect((await world.cli('search', 'echo: Rewound', '--json')).json).toHaveLength(1);
    await expectMemory(world, session);
  });
});

test('doctor names a damaged page, and repair fills the gap from the transcript', async ({
  world,
}) => {
  const written = transcript(world, 'codex');
  for (let turn = 0; turn < 200; turn++) written.turn(`Question ${turn}.`, `Answer ${turn}.`);
  const session = await opened(world, written);
  await indexed(world);
  const rows = (await session.rows()).map(({ id, text }) => [id, text]);
  await world.stop();
  zeroPageHolding(pathOf(world, 'timeline'), 'Answer 100.');

  await world.start();
  await expect(session.rows()).rejects.toThrow(/timeline\.db.*damaged.*reins repair/);
  expect((await world.cli('doctor')).stdout).toMatch(
    /FIX +timeline\.db +It is damaged.*reins repair/,
  );
  expect((await world.cli('backup')).stderr).toContain('reins repair');
  expect(await world.cli('repair')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--yes'),
  });

  await repair(world);
  expect((await session.rows()).map(({ id, text }) => [id, text])).toEqual(rows);
  expect((await world.cli('search', 'Answer 100.', '--json')).json).toHaveLength(1);
});

test('a message from a backup is never sent unasked, and one that has run since is known', async ({
  world,
}) => {
  const session = await usedSession(world, 'codex');
  await world.cli('backup');
  await session.call('outbox.resume');
  await session.row(({ text }) => text === 'echo: Held');
  await session.send(world.model.script('Slow again', [gate()]));
  const { queueId } = await session.send('Removed later', { queue: true });
  const [backup] = (await world.cli('backup', '--json')).json[0].paths;
  await world.call('outbox.remove', { queueId });
  await world.stop();
  const newer = listBackups(world.env.REINS_HOME, appdataSchema).filter(
    ({ path }) => path > backup,
  );
  for (const { path } of newer) rmSync(path);
  destroyTable(pathOf(world, 'appdata'), 'outbox');

  expect(await repair(world)).toContain('filled the gaps');
  expect((await session.rest()).outbox).toMatchObject([
    { text: 'Removed later', state: 'unknown' },
  ]);
  expect((await session.story()).filter((line) => line === 'user: Held')).toHaveLength(1);
});

test('the automatic backup restores trust that was given, but not trust that was taken back', async ({
  world,
}) => {
  const backups = () => listBackups(world.env.REINS_HOME, appdataSchema);
  await world.start();
  for (const cwd of [world.project, world.home])
    await world.call('project.trust', { cwd, trusted: true });
  await expect.poll(backups).toMatchObject([{ occasion: 'daily' }]);
  await world.call('project.trust', { cwd: world.home, trusted: false });
  await world.stop();
  expect(backups()).toHaveLength(1);
  destroyTable(pathOf(world, 'appdata'), 'projects');

  await repair(world);
  expect(await world.call('project.inspect', { cwd: world.project })).toMatchObject({
    trusted: true,
  });
  expect(await world.call('project.inspect', { cwd: world.home })).toMatchObject({
    trusted: false,
  });
});

/** `REINS_DAMAGE=1` tries every page of both files. */
test(
  'whichever page is zeroed, and wherever a file is cut, the conversation comes back',
  { timeout: process.env.REINS_DAMAGE ? 3_600_000 : 60_000 },
  async ({ world }) => {
    const session = await usedSession(world, 'codex');
    const story = await session.story();
    await indexed(world);
    await world.cli('backup');
    await world.stop();
    const [home, sound] = [world.env.REINS_HOME, join(world.home, 'sound')];
    cpSync(home, sound, { recursive: true });

    for (const name of ['appdata', 'timeline']) {
      const path = pathOf(world, name);
      const pages = statSync(path).size / PAGE_BYTES;
      const chosen = process.env.REINS_DAMAGE
        ? Array.from({ length: pages }, (_, i) => i + 1)
        : [3];
      const faults = chosen.map((page) => [`page ${page}`, () => zeroPage(path, page)]);
      faults.push(['cut', () => truncateSync(path, Math.floor(pages / 2) * PAGE_BYTES)]);
      for (const [fault, damage] of faults) {
        damage();
        await repair(world);
        expect.soft(await session.story(), `${name}: ${String(fault)}`).toEqual(story);
        await world.stop();
        rmSync(home, { recursive: true });
        cpSync(sound, home, { recursive: true });
      }
    }
  },
);
