import { readFileSync, rmSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { ENGINES, test } from '../world.ts';
import { wrapEngine } from './tap.ts';
import { readTranscripts } from './transcripts.ts';

describe.skipIf(process.platform === 'win32').for(ENGINES)('%s (needs /bin/sh)', (engine) => {
  test('an engine that keeps crashing at its start holds the queue, which resumes', async ({
    world,
  }) => {
    const crashes = world.write('crashes', '', { root: world.home });
    wrapEngine(
      world,
      engine,
      `[ -e '${crashes}' ] || exec "$engine" "$@"
      echo crash >> '${crashes}'
      echo 'The engine is out of order.' >&2
      exit 3`,
    );
    const session = await world.session(engine);
    const receipts = [await session.send('One'), await session.send('Two', { queue: true })];

    const waiting = receipts.map((receipt) => ({ ...receipt, state: 'stored', held: true }));
    const problem = { code: 'engine-failed', message: expect.stringContaining('out of order') };
    const held = { session: { status: 'failed', problem }, outbox: waiting };
    expect(await session.rest()).toMatchObject(held);
    await world.restart();
    expect(await session.rest()).toMatchObject(held);
    expect(readFileSync(crashes, 'utf8')).toBe('crash\n'.repeat(6));

    rmSync(crashes);
    await session.call('outbox.resume');
    expect(await session.rest()).toMatchObject({ session: { status: 'idle' }, outbox: [] });
    expect(readTranscripts(world).ids).toEqual(receipts.map(({ operationId }) => operationId));
    expect(await session.story()).toEqual([
      'user: One',
      'assistant: echo: One',
      'user: Two',
      'assistant: echo: Two',
    ]);
  });
});
