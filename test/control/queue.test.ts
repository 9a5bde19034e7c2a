import { describe, expect } from 'vitest';
import { fail, gate, say } from '../../scripted/model.ts';
import { ENGINES, test } from '../world.ts';
import { heldCommand, prompts, trustCodexHooks } from './steps.ts';

describe.for(ENGINES)('%s', (engine) => {
  test('messages sent during a command join its turn, in place, and are not resent', async ({
    world,
  }) => {
    const command = heldCommand(world);
    const session = await world.session(engine);
    await session.send(world.model.script('Work', [command.step], [say('Finished.')]));
    await command.begun();
    await session.send('Also this');
    await session.send('And that');
    await session.until(
      ({ outbox }) => outbox.length === 2 && outbox.every(({ state }) => state === 'dispatched'),
    );
    command.release();
    await session.rest();

    const story = [
      'user: Work',
      'command: sh held.sh',
      'user: Also this',
      'user: And that',
      'assistant: Finished.',
    ];
    expect(await session.story()).toEqual(story);
    const asked = world.model.requests.length;
    await world.restart('SIGKILL');
    await session.rest();
    expect(await session.story()).toEqual(story);
    expect(world.model.requests).toHaveLength(asked);
  });

  test('a message sent while text streams loses none of that text', async ({ world }) => {
    const pause = gate();
    const session = await world.session(engine);
    await session.send(world.model.script('Talk', [say(['Before, ', pause, 'after.'])]));
    await session.row(({ text }) => text === 'Before, ');
    await session.send(world.model.script('Wait', [say('Yes?')]));
    await session.until(({ outbox }) => outbox[0]?.state === 'dispatched');
    pause.open();
    await session.rest();
    expect(await session.story()).toEqual([
      'user: Talk',
      'assistant: Before, after.',
      'user: Wait',
      'assistant: Yes?',
    ]);
  });

  test('messages that race the ends of turns each run once, in order', async ({ world }) => {
    const session = await world.session(engine);
    const texts = Array.from({ length: 12 }, (_, index) => `Message ${index}`);
    for (const [index, text] of texts.entries()) {
      const { operationId } = await session.send(text);
      // In turn: at the proof, at the first word of the answer, and at its last.
      const { position } = await session.row(({ id }) => id === operationId);
      const isLater = (row) =>
        row.position > position && (index % 3 === 1 || row.status === 'done');
      if (index % 3 > 0) await session.row(isLater);
    }
    expect((await session.rest()).outbox).toEqual([]);
    expect((await session.story()).filter((line) => line.startsWith('user'))).toEqual(
      texts.map((text) => `user: ${text}`),
    );
    expect(
      prompts(world)
        .join('\n')
        .match(/Message \d+/g),
    ).toEqual(texts);
  });

  test('queued messages can be edited, moved, sent now and removed from another client', async ({
    world,
  }) => {
    const command = heldCommand(world);
    const session = await world.session(engine);
    await session.send(world.model.script('Work', [command.step], [say('Finished.')]));
    await command.begun();
    const queued = {};
    for (const text of ['A', 'B', 'C', 'D'])
      queued[text] = (await session.send(text, { queue: true })).queueId;

    const other = world.connect();
    await other.call('outbox.edit', { queueId: queued.A, text: 'A, edited' });
    await other.call('outbox.move', { queueId: queued.C, before: queued.A });
    await other.call('outbox.remove', { queueId: queued.B });
    await other.call('outbox.sendNow', { queueId: queued.D });
    await expect(other.call('outbox.edit', { queueId: queued.D, text: 'Late' })).rejects.toThrow(
      /already/,
    );
    await session.until(
      ({ outbox }) => outbox.at(-1).text === 'A, edited' && outbox.at(-2).text === 'C',
    );
    command.release();
    await session.rest();

    expect((await session.story()).slice(2)).toEqual([
      'user: D',
      'assistant: Finished.',
      'user: C',
      'assistant: echo: C',
      'user: A, edited',
      'assistant: echo: A, edited',
    ]);
  });

  test.for([
    [401, 'signed-out'],
    [429, 'usage-limit'],
  ])('a %i holds the queue whole, as %s', async ([status, code], { world }) => {
    world.env.CLAUDE_CODE_MAX_RETRIES = '0';
    const session = await world.session(engine);
    const pause = gate();
    await session.send(world.model.script('First', [pause, say('Fine.')]));
    await session.send(world.model.script('Fails', [fail(status)]), { queue: true });
    await session.send('Waits', { queue: true });
    pause.open();
    const held = await session.rest();
    expect(held.session).toMatchObject({ status: 'failed', problem: { code } });
    expect(held.outbox).toMatchObject([{ text: 'Waits', state: 'stored', held: true }]);
    expect((await session.story()).at(-1)).toBe('notice: error');

    await session.call('outbox.resume');
    expect((await session.rest()).session.status).toBe('idle');
    expect((await session.story()).at(-1)).toBe('assistant: echo: Waits');
  });

  test('a message that a hook blocks is refused, not retried, and can be sent anew', async ({
    world,
  }) => {
    const command = `if [ ! -e ${world.home}/allow ] && grep -q secret; then echo No secrets >&2; exit 2; fi`;
    const hooks = JSON.stringify({
      hooks: { UserPromptSubmit: [{ hooks: [{ type: 'command', command }] }] },
    });
    world.write('settings.json', hooks, { root: world.env.CLAUDE_CONFIG_DIR });
    world.write('hooks.json', hooks, { root: world.env.CODEX_HOME });
    if (engine === 'codex') await trustCodexHooks(world);
    const session = await world.session(engine);
    const { queueId, operationId } = await session.send('A secret');
    const { outbox } = await session.turn('Harmless');
    expect(outbox).toMatchObject([
      { queueId, state: 'refused', reason: expect.stringContaining('No secrets') },
    ]);
    expect(prompts(world)).toEqual(['Harmless']);

    world.write('allow', '', { root: world.home });
    const again = await world.call('outbox.resend', { queueId, operationId: crypto.randomUUID() });
    await session.rest();
    expect(await world.call('outbox.get', { queueId: again.queueId })).toMatchObject({
      state: 'delivered',
      resends: operationId,
    });
    expect(prompts(world)).toEqual(['Harmless', 'A secret']);
  });

  test('/compact and /clear each take a turn of their own, and history stays', async ({
    world,
  }) => {
    const session = await world.session(engine);
    for (const text of ['One', '/compact', 'Two', '/clear', 'Three'])
      await session.send(text, { queue: !text.startsWith('/') });
    expect((await session.rest()).outbox).toEqual([]);
    await world.restart();
    await session.turn('Four');
    expect(await session.story()).toEqual([
      'user: One',
      'assistant: echo: One',
      'user: /compact',
      'notice: compacted',
      'user: Two',
      'assistant: echo: Two',
      'user: /clear',
      'notice: cleared',
      'user: Three',
      'assistant: echo: Three',
      'user: Four',
      'assistant: echo: Four',
    ]);
    expect(world.model.requests.filter(({ purpose }) => purpose === 'compaction')).toHaveLength(1);
    expect(prompts(world)).toEqual(['Three', 'Four']);
  });

  test('a change of model and effort reaches the next turn, also within a run', async ({
    world,
  }) => {
    const pause = gate();
    const session = await world.session(engine);
    const { models } = await world.call('engine.status', { engine });
    const { model } = models.findLast(({ efforts }) => efforts.includes('low'));
    await session.send(world.model.script('One', [pause, say('Yes.')]));
    await pause.reached;
    await session.call('session.configure', { model, effort: 'low' });
    await session.send('Two', { queue: true });
    pause.open();
    await session.rest();
    await session.call('session.configure', { model: null, effort: null });
    await session.turn('Three');

    const [first, second, third] = world.model.requests.filter(({ purpose }) => purpose === 'turn');
    expect(second).toMatchObject({
      model: expect.stringContaining(model.replace(/\[.*/, '')),
      effort: 'low',
    });
    expect(second.model).not.toBe(first.model);
    expect(third).toMatchObject({ model: first.model, effort: first.effort });
    expect((await session.story()).filter((line) => line.startsWith('user'))).toHaveLength(3);
  });

  test('an engine started while a person types is used, unless the level has changed', async ({
    world,
  }) => {
    const session = await world.session(engine);
    await session.call('session.prepare');
    await session.turn('One');
    await session.call('session.prepare');
    await session.call('session.configure', { level: 'read-only' });
    await session.turn('Two');
    expect(prompts(world)).toEqual(['One', 'Two']);
    expect(JSON.stringify(world.model.requests.at(-1).body)).toMatch(
      /Plan mode is active|`read-only`/,
    );
  });
});

test('one call gives the status of sessions of both engines', async ({ world }) => {
  const pause = gate();
  const [codex, claude] = [await world.session('codex'), await world.session('claude')];
  await codex.turn('Hello');
  await claude.send(world.model.script('Slow', [pause]));
  const { sessions } = await world.call('session.list', {
    sessionIds: [claude.sessionId, codex.sessionId],
  });
  expect(sessions).toMatchObject([
    { engine: 'claude', status: 'working', title: 'Slow' },
    { engine: 'codex', status: 'idle' },
  ]);
});
