import { once } from 'node:events';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { limits } from '../../src/protocol/limits.ts';
import { methods } from '../../src/protocol/methods.ts';
import { ENGINES, test } from '../world.ts';
import { rawClient } from './raw-client.ts';

const saying = (code: string, words: RegExp) => ({ code, message: expect.stringMatching(words) });

/** The start of a GIF, which is all that says how large it is. */
function gif(width: number) {
  const header = Buffer.from('GIF89a\0\0\x01\0\0\0\0');
  header.writeUInt16LE(width, 6);
  return header.toString('base64');
}

test('a request that cannot be met says why, and stores nothing', async ({ world }) => {
  const session = await world.session('codex');
  const image = (data: string) =>
    session.send('Look', { images: [{ mediaType: 'image/gif', data }] });
  const inFolder = (cwd: string) => world.session('codex', { cwd });
  const cases: [() => Promise<unknown>, string, RegExp][] = [
    [() => inFolder(join(world.home, 'gone')), 'not-found', /gone does not exist/],
    [() => inFolder(world.write('a.txt', '')), 'invalid-params', /a.txt is a file/],
    [() => inFolder('project'), 'invalid-params', /not a full path/],
    [() => world.session('gemini'), 'invalid-params', /Use codex or claude/],
    [() => session.send('Hi', { sessionId: 'nope' }), 'not-found', /no session nope/],
    [() => session.call('timeline.page', { subagent: 'x' }), 'not-found', /no subagent x/],
    [() => session.send(''), 'invalid-params', /empty/],
    [() => session.send(' \r\n\t'), 'invalid-params', /empty/],
    [() => session.send('x'.repeat(limits.messageCharacters + 1)), 'too-large', /1000000 char/],
    [() => session.send('Hi', { operationId: '1' }), 'invalid-params', /operationId.*UUID/],
    [
      () => image(btoa('\0\0\0\u0018ftypheic\0\0\0\0mif1heic')),
      'invalid-params',
      /not a PNG, JPEG/,
    ],
    [() => image(btoa('plain text')), 'invalid-params', /not a PNG, JPEG, GIF or WebP/],
    [() => image('%%%'), 'invalid-params', /images.0.data.*base64/],
    [() => image(gif(2532)), 'too-large', /2532×1 pixels/],
  ];
  for (const [attempt, code, words] of cases) {
    await expect(attempt()).rejects.toMatchObject(saying(code, words));
  }
  expect((await world.call('session.list', {})).sessions).toMatchObject([
    { title: 'New session', status: 'idle', undelivered: 0 },
  ]);
  expect(world.log).toBe('');
});

test('malformed requests get errors, and the daemon stays up', async ({ world }) => {
  await world.start();
  const { exchange, call, socket } = await rawClient(world);
  const frames = ['', '{', 'null', '[]', '{"method":"daemon.quit"}', '{"id":{},"method":"a"}'];
  for (const frame of [...frames, '['.repeat(100_000), new Uint8Array([255, 0])]) {
    expect(await exchange(frame)).toMatchObject({ id: null, error: { code: -32600 } });
  }
  expect(await exchange('{"id":5}')).toMatchObject({ id: 5, error: { code: -32600 } });
  for (const method of ['nope', 'constructor', '__proto__']) {
    expect((await call(method)).error.data.code).toBe('unknown-method');
  }
  for (const method of Object.keys(methods).filter((name) => methods[name].needs !== 'join')) {
    for (const params of [{ surprise: true }, 'text', [1]]) {
      expect((await call(method, params)).error?.data.code, method).toBe('invalid-params');
    }
  }
  expect(world.log).toBe('');

  socket.send(Buffer.alloc(limits.frameBytes + 1), { mask: true });
  await once(socket, 'close');
  expect(await world.call('daemon.status', {})).toMatchObject({ pid: world.daemon.pid });
});

describe.for(ENGINES)('%s', (engine) => {
  const variable = `REINS_${engine.toUpperCase()}_BIN`;

  test('is reported as missing, with the setting that names it', async ({ world }) => {
    world.env[variable] = join(world.home, 'gone');
    const words = new RegExp(`${variable} names .*gone`);
    await expect(world.session(engine)).rejects.toMatchObject(saying('engine-missing', words));
    expect(await world.call('engine.status', { engine })).toMatchObject({ state: 'missing' });
  });

  test('keeps a message whose folder has gone', async ({ world }) => {
    const session = await world.session(engine);
    rmSync(world.project, { recursive: true });
    const detail = await session.turn('Hello');
    world.write('back.txt', '');
    expect(detail.session.problem).toMatchObject(saying('not-found', /project does not exist/));
    expect(detail.outbox).toMatchObject([{ text: 'Hello', held: true }]);
  });

  test('keeps a message while signed out, and runs it once it has a key', async ({ world }) => {
    const config = join(world.env.CODEX_HOME, 'config.toml');
    const signedOut = readFileSync(config, 'utf8').replace(
      /env_key.*/,
      'requires_openai_auth = true',
    );
    const offline = `chatgpt_base_url = "${world.model.url}"\nopenai_base_url = "${world.model.url}/v1"`;
    writeFileSync(config, `${offline}\n${signedOut}`);
    delete world.env.ANTHROPIC_API_KEY;

    const session = await world.session(engine);
    expect(await world.call('engine.status', { engine })).toMatchObject({ state: 'signed-out' });
    const detail = await session.turn('Hello');
    expect(detail.session.problem).toMatchObject(
      saying('signed-out', /not signed in. Run .*login/),
    );
    expect(detail.outbox).toMatchObject([{ state: 'stored', held: true }]);

    const status = await world.call('engine.useKey', { engine, key: ' sk-pasted\r\n' });
    expect(status.state).toBe('ready');
    await session.call('outbox.resume');
    await session.rest();
    expect((await session.story()).slice(-2)).toEqual(['user: Hello', 'assistant: echo: Hello']);
    expect(JSON.stringify(world.model.requests.at(-1).headers)).toContain('sk-pasted"');
  });
});
