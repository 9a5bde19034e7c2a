import { expect } from 'vitest';
import { FIXTURES, install, recordingsIn } from '../history/recordings.ts';
import { indexed } from '../history/terminal.ts';
import { TestSession } from '../session.ts';
import { ENGINES, type World } from '../world.ts';
import { test } from './released.ts';

/** The records are given a time that differs from their files'. */
function installAll(world: World) {
  return ENGINES.flatMap((engine) =>
    recordingsIn(FIXTURES, engine).map(({ name, bytes }) => {
      const text = bytes.toString().replaceAll(/(?<="timestamp":")\d{4}/g, '2020');
      return { name: `${engine}/${name}`, ...install(world, engine, text) };
    }),
  );
}

async function shown(world: World, sessionId: string) {
  const { session } = await world.call('session.detail', { sessionId });
  const rows = await TestSession.rowsOf(world.client, { sessionId });
  return {
    title: session.title,
    updatedAt: session.updatedAt,
    unread: session.unread,
    rows: rows.map(({ kind, status, text, name, argument, images, context, decision }) => {
      return { kind, status, text, name, argument, images, context, decision };
    }),
  };
}

test('sessions that the release has read come to look as if they were found today', async ({
  world,
  released,
}) => {
  const old = installAll(world);
  await released.start();
  while ((await released.call('history.indexing')).sessionsLeft > 0);
  await released.stop();

  const fresh = installAll(world);
  await world.start();
  await indexed(world);
  for (const [index, { name, id }] of old.entries()) {
    expect.soft(await shown(world, id), name).toEqual(await shown(world, fresh[index].id));
  }
  const hits = await world.cli('search', 'was compacted', '--json');
  expect(hits.json).toHaveLength(4);
});
