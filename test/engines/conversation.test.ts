import { mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { call, checklist, drop, edit, gate, run, say, think, write } from '../../scripted/model.ts';
import { TestSession } from '../session.ts';
import { test } from '../world.ts';

const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';

describe.for([
  { name: 'Codex with direct tools', engine: 'codex', model: 'gpt-5.5' },
  { name: 'Codex in code mode', engine: 'codex', model: null },
  { name: 'Claude', engine: 'claude', model: null },
])('$name', ({ engine, model }) => {
  test('reasons, runs, edits and answers, and all of it outlasts a restart', async ({ world }) => {
    const file = world.write('greeting.txt', 'one\nhello\nthree\n');
    const session = await world.session(engine, { model });
    await session.turn(
      world.model.script(
        'Fix it',
        [think('Let me look.'), say('Looking.'), run('cat greeting.txt')],
        [run('cat missing.txt')],
        [edit('greeting.txt', 'hello', 'goodbye')],
        [write('new.txt', 'a\nb\n')],
        [checklist([{ text: 'Fix', status: 'completed' }, 'Ship'])],
        [say('Fixed.')],
      ),
    );

    const rows = await session.rows();
    expect(rows).toMatchObject([
      { kind: 'user', text: 'Fix it', operationId: rows[0].id },
      { kind: 'reasoning', text: 'Let me look.' },
      { kind: 'assistant', text: 'Looking.' },
      { command: 'cat greeting.txt', exitCode: 0, output: expect.stringContaining('hello\n') },
      { status: 'failed', exitCode: 1, output: expect.stringMatching(/^cat: missing.txt/) },
      {
        files: [{ path: file, change: 'update', added: 1, removed: 1 }],
        diff: `--- ${file}\n+++ ${file}\n@@ -1,3 +1,3 @@\n one\n-hello\n+goodbye\n three\n`,
      },
      { files: [{ change: 'add', added: 2, removed: 0 }] },
      {
        items: [
          { text: 'Fix', state: 'done' },
          { text: 'Ship', state: 'pending' },
        ],
      },
      { kind: 'assistant', text: 'Fixed.', status: 'done' },
    ]);
    expect(readFileSync(file, 'utf8')).toBe('one\ngoodbye\nthree\n');
    expect(session.view.window.get().rows.map(({ id }) => id)).toEqual(rows.map(({ id }) => id));

    await world.restart();
    expect(await session.rows()).toEqual(rows);
    await session.turn('Again');
    expect((await session.story()).slice(rows.length)).toEqual([
      'user: Again',
      'assistant: echo: Again',
    ]);
    expect(world.model.requests.at(-1).prompts).toEqual(['Fix it', 'Again']);
    expect(world.log).toBe('');
  });
});

describe.for(['codex', 'claude'])('%s', (engine) => {
  test('streams an answer into the row that it ends up as', async ({ world }) => {
    const pause = gate();
    const session = await world.session(engine);
    await session.send(world.model.script('Talk', [say(['First half, ', pause, 'second half.'])]));
    const streaming = await session.row((row) => row.text === 'First half, ');
    expect(streaming.status).toBe('running');
    pause.open();
    await session.rest();
    expect(session.view.window.get().rows.at(-1)).toMatchObject({
      id: streaming.id,
      status: 'done',
      text: 'First half, second half.',
    });
  });

  test('shows three equal answers as three, however often the session is reopened', async ({
    world,
  }) => {
    const session = await world.session(engine);
    const reopened = [];
    for (const prompt of ['One', 'Two', 'Three']) {
      await session.send(world.model.script(prompt, [say('Done.', { pieceLength: 1, gapMs: 5 })]), {
        queue: true,
      });
    }
    const stop = session.view.window.subscribe(() => {
      if (reopened.length < 5)
        reopened.push(new TestSession({ client: world.connect() }, session.sessionId));
    });
    await session.rest();
    stop();
    expect(reopened).toHaveLength(5);
    for (const other of [session, ...reopened]) {
      await other.rest();
      const texts = other.view.window.get().rows.map(({ text }) => text);
      expect(texts).toEqual(['One', 'Done.', 'Two', 'Done.', 'Three', 'Done.']);
    }
  });

  test('works in a folder with spaces, an ampersand, Cyrillic and a link', async ({ world }) => {
    const real = join(world.home, 'мой проект & $(co)');
    mkdirSync(real);
    symlinkSync(real, join(world.home, 'link'), 'junction');
    const session = await world.session(engine, { cwd: join(world.home, 'link') });
    await session.turn(world.model.script('Write', [write('файл.txt', 'да\n')]));
    const { session: summary } = await session.turn('More');
    expect(readFileSync(join(real, 'файл.txt'), 'utf8')).toBe('да\n');
    expect(summary).toMatchObject({ cwd: real, status: 'idle' });
    expect(await session.call('file.read', { path: 'файл.txt' })).toEqual({
      type: 'text',
      text: 'да\n',
    });
  });

  test("keeps a person's text as it is, whatever it looks like", async ({ world }) => {
    const texts = [
      '<task-notification>x',
      '[Request interrupted by user]',
      'a\u2028b \0 👩‍👩‍👧',
      '/no/such/file is gone',
    ];
    const session = await world.session(engine);
    for (const text of texts) await session.send(text, { queue: true });
    expect((await session.rest()).outbox).toEqual([]);
    const sent = (await session.rows()).filter(({ kind }) => kind === 'user');
    expect(sent.map(({ text }) => text)).toEqual(texts);
  });

  test('gives an image to the model, and keeps it with its message', async ({ world }) => {
    const session = await world.session(engine);
    await session.send('Look', { images: [{ mediaType: 'image/jpeg', data: PIXEL }] });
    await session.rest();
    expect(JSON.stringify(world.model.requests.at(-1).body)).toContain(PIXEL);
    const [{ images }] = await session.rows();
    const image = await session.call('image.read', { imageId: images[0].imageId });
    expect(image).toEqual({ mediaType: 'image/png', data: PIXEL });
  });

  test('keeps a long output whole, out of the page', async ({ world }) => {
    world.write('long.txt', Array.from({ length: 60_000 }, (_, line) => `line ${line}\n`).join(''));
    const session = await world.session(engine);
    await session.turn(world.model.script('Count', [run('cat long.txt')]));
    expect(JSON.stringify(await session.call('timeline.page')).length).toBeLessThan(2000);
    const [, { output }] = await session.rows();
    expect(output.trim().split('\n')).toHaveLength(60_000);
  });

  test('says that a session cannot go on without its transcript, and keeps the message', async ({
    world,
  }) => {
    const session = await world.session(engine);
    await session.turn('One');
    rmSync(join(world.env.CODEX_HOME, 'sessions'), { recursive: true, force: true });
    rmSync(join(world.env.CLAUDE_CONFIG_DIR, 'projects'), { recursive: true, force: true });
    rmSync(join(world.env.REINS_HOME, 'kept'), { recursive: true, force: true });
    const { session: summary, outbox } = await session.turn('Two');
    expect(summary.problem.message).toMatch(/transcript of this session is gone/);
    expect(outbox).toMatchObject([{ text: 'Two', state: 'stored', held: true }]);
    expect(await session.story()).toEqual(['user: One', 'assistant: echo: One']);
  });
});

test('Claude: text that a dropped connection discards shows once', async ({ world }) => {
  const session = await world.session('claude');
  await session.turn(world.model.script('Talk', [say(['half ', drop(), 'whole'])]));
  const answers = session.view.window.get().rows.filter(({ kind }) => kind === 'assistant');
  expect(answers).toMatchObject([{ text: 'half whole', status: 'done' }]);
});

test('Claude: a tool that Reins has never heard of gets a plain row', async ({ world }) => {
  const session = await world.session('claude');
  await session.turn(
    world.model.script('Try', [call('Teleport', { where: 'Mars' })], [say('No.')]),
  );
  expect((await session.rows())[1]).toMatchObject({
    kind: 'tool',
    name: 'Teleport',
    argument: 'Mars',
    status: 'failed',
  });
});
