import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { describe, expect } from 'vitest';
import { inTime } from '../../src/daemon/tools/in-time.ts';
import { eventually } from '../control/steps.ts';
import { standIn } from '../stand-in.ts';
import { ENGINES, test, type World } from '../world.ts';
import { callTool, imagesSeenBy, PIXEL, scriptCall, sessionWith } from './calling.ts';

const SIMULATOR = '5A1B2C3D-0000-4000-8000-0123456789AB';

/** `adb` and `xcrun` as their manuals describe them. Each notes the words that reach the device. */
function standInPhones(world: World) {
  const note = `printf '<%s>' "$@" >> ${world.home}/calls; echo >> ${world.home}/calls`;
  const png = `echo ${PIXEL} | base64 -d`;
  const programs = {
    adb: `[ "$1" = devices ] && echo 'emulator-5554 device model:Pixel' && exit; [ "$2" = hung ] && touch ${world.home}/hung && exec sleep 600; shift 2
      case "$1 $2" in 'shell '*) exec sh -c "$2";; 'exec-out screencap') ${png};; 'logcat -d') yes "I $(printf %0300d 0)" | head -n 300; echo 'E crash';;
      'exec-out uiautomator') echo '<node text="Buy" class="B" clickable="true" bounds="[0,0][9,9]" /><node text="" bounds="[0,0][1,1]" />';; *) ${note};; esac`,
    xcrun: `case "$2" in list) echo 'iPhone (${SIMULATOR}) (Booted)';; io) ${png} > "$5";; *) ${note};; esac`,
    input: note,
    am: note,
    monkey: `echo 'Error: no such app' >&2`,
  };
  for (const [name, script] of Object.entries(programs))
    world.write(`bin/${name}`, `#!/bin/sh\n${script}\n`, { root: world.home, mode: 0o755 });
  world.env.PATH = `${world.home}/bin:${world.env.PATH}`;
}

describe.for(ENGINES)('%s', (engine) => {
  test.skipIf(process.platform === 'win32')(
    'phones are listed, seen and driven; text stays text; a hung one is stopped',
    async ({ world }) => {
      standInPhones(world);
      const session = await sessionWith(world, engine, { phones: true }, { level: 'auto' });
      const call = async (name: string, args = {}) =>
        (await callTool(world, session, `phone_${name}`, { device: 'emulator-5554', ...args }))
          .output;
      expect(await call('list')).toMatch(/Pixel[^]*iPhone/);
      for (const device of ['emulator-5554', SIMULATOR]) await call('screenshot', { device });
      expect(imagesSeenBy(world)).toBe(2);
      const { images } = (await session.rows()).findLast((row) => row.kind === 'tool');
      expect(await session.call('image.read', { imageId: images[0].imageId })).toMatchObject({
        data: PIXEL,
      });
      expect([await call('logs', { holding: 'E ' }), await call('tree')]).toEqual([
        'E crash',
        'text="Buy" clickable="true" bounds="[0,0][9,9]"',
      ]);
      await call('install', { path: 'app.apk' });
      await call('launch', { device: SIMULATOR, app: 'app.shop' });
      await call('open', { url: 'https://a.test/?a=1&b=$(id)' });
      await call('tap', { x: 1, y: 2 });
      await call('swipe', { x: 1, y: 2, toX: 3, toY: 4 });
      await call('type', { text: `it's $(id); 5%s` });
      expect(readFileSync(join(world.home, 'calls'), 'utf8').trim().split('\n')).toEqual([
        `<install><-r><${world.project}/app.apk>`,
        `<simctl><launch><${SIMULATOR}><app.shop>`,
        '<start><-a><android.intent.action.VIEW><-d><https://a.test/?a=1&b=$(id)>',
        '<tap><1><2>',
        '<swipe><1><2><3><4><300>',
        `<text><it's%s$(id);%s5%>`,
        '<text><s>',
      ]);
      expect(await call('launch', { app: 'app.none' })).toContain('no such app');
      expect(await call('logs')).toMatch(/E crash\s*$/);
      expect(await call('tap', { device: SIMULATOR, x: 1, y: 2 })).toContain('Android only');

      await session.send(scriptCall(world, 'phone_tree', { device: 'hung' }));
      await eventually(() => existsSync(join(world.home, 'hung')));
      await session.call('session.stop');
      await session.turn('Still there?');
      expect((await session.story()).at(-1)).toContain('Still there?');
    },
  );

  test('Gemini answers about files, with sources, draws into the project, and fails clearly', async ({
    world,
  }) => {
    const requests = [];
    const said = (parts: object[], more = {}) => ({
      candidates: [{ content: { parts }, finishReason: 'STOP', ...more }],
    });
    const answers = {
      Look: said([{ text: 'A dot.' }], {
        groundingMetadata: {
          groundingChunks: [{ web: { title: 'Dots', uri: 'https://dots.test' } }],
        },
      }),
      Draw: said([{ inlineData: { mimeType: 'image/png', data: PIXEL } }]),
      Rude: { promptFeedback: { blockReason: 'SAFETY' } },
      Much: { error: { code: 429, message: 'Quota exceeded', status: 'RESOURCE_EXHAUSTED' } },
    };
    world.env.GOOGLE_GEMINI_BASE_URL = await standIn(world, async (request, response) => {
      const body = await json(request);
      requests.push({ key: request.headers['x-goog-api-key'], ...body });
      const answer = answers[body.contents[0].parts.at(-1).text];
      response.statusCode = answer.error?.code ?? 200;
      return answer;
    });
    world.write('dot.png', Buffer.from(PIXEL, 'base64'));
    world.write('song.flac', Buffer.of(0xff));
    world.write('.env', 'SECRET=1');
    const session = await sessionWith(world, engine, { gemini: true });
    const ask = (args: object) => callTool(world, session, 'gemini_ask', args);
    expect(await ask({ prompt: 'Look' })).toMatchObject({
      output: expect.stringContaining('no Gemini key'),
      asked: [],
    });
    await world.call('tools.set', { cwd: world.project, geminiKey: 'key-1' });

    expect(
      await ask({ prompt: 'Look', files: ['dot.png', 'song.flac'], search: true }),
    ).toMatchObject({
      output: 'A dot.\n\nSources:\n- Dots: https://dots.test',
      asked: ['It sends this to Google, on your key.'],
    });
    expect(requests).toMatchObject([
      {
        key: 'key-1',
        tools: [{ googleSearch: {} }],
        contents: [
          {
            parts: [
              { inlineData: { mimeType: 'image/png', data: PIXEL } },
              { inlineData: { mimeType: 'audio/flac' } },
              {},
            ],
          },
        ],
      },
    ]);
    await callTool(world, session, 'gemini_image', { prompt: 'Draw', path: 'art/new.png' });
    expect(readFileSync(join(world.project, 'art/new.png'), 'base64')).toBe(PIXEL);
    expect((await ask({ prompt: 'Rude' })).output).toBe('Gemini blocked the prompt: SAFETY.');
    expect((await ask({ prompt: 'Much' })).output).toContain('quota is reached');
    expect(await ask({ prompt: 'Look', files: ['.env'] })).toMatchObject({
      status: 'failed',
      asked: [],
    });

    await session.send(scriptCall(world, 'gemini_ask', { prompt: 'Look' }));
    const waiting = await session.approval();
    await world.call('tools.set', { cwd: world.project, switches: { gemini: false } });
    await session.answer(waiting);
    await session.rest();
    expect((await ask({ prompt: 'Look' })).output).toMatch(/switched off|No such tool/);
    expect(requests).toHaveLength(4);
  });
});

test('work that never ends is given up, and told so, when it is late or cancelled', async () => {
  const signals = [];
  const endless = { run: (signal) => new Promise(() => signals.push(signal)) };
  const stop = new AbortController();
  await expect(inTime({ name: 'slow', limitMs: 0 }, endless, stop.signal)).rejects.toThrow(
    'slow did not finish within',
  );
  const waiting = inTime({ name: 'slow' }, endless, stop.signal);
  stop.abort();
  await expect(waiting).rejects.toThrow('slow was cancelled.');
  expect(signals.map(({ aborted }) => aborted)).toEqual([true, true]);
});
