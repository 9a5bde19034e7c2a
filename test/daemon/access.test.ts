import { once } from 'node:events';
import { readdirSync, statSync, symlinkSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { brotliDecompressSync, gunzipSync } from 'node:zlib';
import { expect } from 'vitest';
import { WebSocket } from 'ws';
import { test } from '../world.ts';
import { dial } from './raw-client.ts';

/** `fetch` would choose the `Host`, tidy the path and undo the compression. */
async function ask(url: string, path: string, headers = {}, body?: string) {
  const { hostname, port } = new URL(url);
  const sent = request({ hostname, port, path, headers, method: body ? 'POST' : 'GET' }).end(body);
  const [response] = await once(sent, 'response');
  return { status: response.statusCode, headers: response.headers, body: await buffer(response) };
}

function redeem(url: string, headers = {}) {
  const ticket = new URLSearchParams(new URL(url).hash.slice(1)).get('ticket');
  return ask(url, '/sign-in', headers, JSON.stringify({ ticket }));
}

test('another page, a foreign host and a client without the secret are refused', async ({
  world,
}) => {
  const url = await world.start();
  for (const headers of [
    { Origin: 'https://example.com' },
    { Origin: 'null' },
    { Origin: world.model.url },
    { Host: 'example.com' },
    { Host: 'localhost.example.com', Origin: 'http://localhost.example.com' },
  ]) {
    expect(await dial(world, { headers })).toBe(403);
    expect((await ask(url, '/', headers)).status).toBe(403);
    expect((await redeem(url, headers)).status).toBe(403);
  }
  for (const secret of [null, '', 'guess']) expect(await dial(world, { secret })).toBe(401);
  expect(await dial(world, { origin: new URL(url).origin })).toBeInstanceOf(WebSocket);
});

test('a ticket signs one browser in, which finds the same port after a restart', async ({
  world,
}) => {
  const url = await world.start();
  const first = await redeem(url);
  const { secret } = JSON.parse(String(first.body));
  expect(first.headers['set-cookie']).toBeUndefined();
  expect((await redeem(url)).status).toBe(401);
  expect((await ask(url, '/sign-in', {}, 'not JSON')).status).toBe(400);

  expect(new URL(await world.restart('SIGKILL')).origin).toBe(new URL(url).origin);
  expect(await dial(world, { secret })).toBeInstanceOf(WebSocket);
  expect((await redeem(url)).status).toBe(401);
});

test("the app's files need no sign-in, and are compressed and cached", async ({ world }) => {
  const url = await world.start();
  const page = await ask(url, '/');
  expect(page.headers['cache-control']).toBe('no-cache');
  expect((await ask(url, '/', { 'If-None-Match': page.headers.etag })).status).toBe(304);

  const [script] = /\/assets\/[^"]+\.js/.exec(String(page.body));
  const plain = await ask(url, script);
  for (const [encoding, unpack] of Object.entries({ br: brotliDecompressSync, gzip: gunzipSync })) {
    const { headers, body } = await ask(url, script, { 'Accept-Encoding': encoding });
    expect(headers['content-encoding']).toBe(encoding);
    expect(headers['cache-control']).toContain('immutable');
    expect(unpack(body).equals(plain.body)).toBe(true);
  }
  expect((await ask(url, '/assets/gone.js')).status).toBe(404);
  for (const path of ['/../cli.js', '/%2e%2e/cli.js', '/%00.js', '/%E0%A4%A.js', '//']) {
    const { status, body } = await ask(url, path);
    expect(status >= 400 || body.equals(page.body), path).toBe(true);
  }
});

test.skipIf(process.platform === 'win32')('only its owner can read the home', async ({ world }) => {
  const home = world.env.REINS_HOME;
  world.write('made-by-hand', '', { root: home, mode: 0o600 });
  const [{ sessionId }] = (await world.cli('new', '--json')).json;
  await world.cli('send', sessionId, 'Hello', '--wait');
  const names = ['.', ...readdirSync(home, { recursive: true, encoding: 'utf8' })];
  expect(names).toContain('appdata.db');
  expect(names.filter((name) => statSync(join(home, name)).mode & 0o077)).toEqual([]);
});

test('a file is read only if its real path is in the project', async ({ world }) => {
  const secret = world.write('project-next-door/secret.txt', 'secret', { root: world.home });
  world.write('src/..notes.txt', 'inside');
  symlinkSync(join(secret, '..'), join(world.project, 'out'), 'junction');
  symlinkSync(join(world.project, 'src'), join(world.project, 'in'), 'junction');
  const session = await world.session('codex');
  const read = (path: string, from = session) =>
    from.call('file.read', { path }).catch(({ code }) => code);

  for (const path of [
    secret,
    'src/../../project-next-door/secret.txt',
    'out/secret.txt',
    'out/none',
  ]) {
    expect(await read(path), path).toBe('forbidden');
  }
  expect(await read('in/..notes.txt')).toEqual({ type: 'text', text: 'inside' });
  expect(await read('none.txt')).toBe('not-found');
  expect(await read('src')).toBe('invalid-params');
  const inHome = await world.session('codex', { cwd: world.home });
  expect(await read('.reins/daemon.json', inHome)).toBe('forbidden');
});
