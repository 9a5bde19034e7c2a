import { describe, expect } from 'vitest';
import { say, write } from '../../scripted/model.ts';
import { TestSession } from '../session.ts';
import { filesOf, repository, turnOf } from '../workbench/repository.ts';
import { ENGINES, test } from '../world.ts';

describe.for(ENGINES)('%s', (engine) => {
  test('a fork rewinds the files of an inherited message, even once its parent is gone', async ({
    world,
  }) => {
    repository(world);
    const parent = await world.session(engine);
    // Each has the same words, so only its place tells it from the others.
    const writing = (name: string) =>
      turnOf(parent, world.model.script('Go on', [write(name, `${name}\n`)], [say('Ok.')]));
    for (const name of ['one', 'two']) await writing(name);
    await parent.call('rewind.apply', { rowId: await writing('rewound') });
    await writing('three');
    const rowId = await writing('later');
    const { sessionId } = await parent.call('session.fork', {
      rowId,
      operationId: crypto.randomUUID(),
    });
    await parent.call('session.delete');

    const fork = new TestSession(world, sessionId);
    const [, second] = (await fork.rows()).filter(({ kind }) => kind === 'user');
    await fork.call('rewind.apply', { rowId: second.id });
    expect(filesOf(world)).toEqual({ one: 'one\n', later: 'later\n' });
  });
});
