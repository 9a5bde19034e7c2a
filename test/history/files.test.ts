import {
  appendFileSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import { zstdCompressSync } from 'node:zlib';
import { describe, expect } from 'vitest';
import { gate } from '../../scripted/model.ts';
import { readPart } from '../../src/client/bodies.ts';
import { ENGINES, test } from '../world.ts';
import { readAsItGrows } from './reading.ts';
import { indexed, opened, transcript } from './terminal.ts';

const TWO_TURNS = ['user: One', 'assistant: 1', 'user: Two', 'assistant: 2'];
const rewrite = (path: string, change: (text: string) => string) =>
  writeFileSync(path, change(readFileSync(path, 'utf8')));

describe.for(ENGINES)('%s', (engine) => {
  const twoTurns = (world) => transcript(world, engine).turn('One', '1').turn('Two', '2');

  test('every whole record shows, however the file was saved or damaged', async ({ world }) => {
    let clock = 9;
    const changes = {
      crlf: (text) => text.replaceAll('\n', '\r\n'),
      bom: (text) => `\ufeff${text}`,
      'blank lines': (text) => `\n${text.replaceAll('\n', '\n\n')}`,
      'no last newline': (text) => text.trimEnd(),
      torn: (text) => `${text}{"type":"assis`,
      'time runs backwards': (text) =>
        text.replaceAll(/"timestamp":"\d+/g, () => `"timestamp":"${2000 + Math.max(0, clock--)}`),
      damaged: (text) => text.replace(/.*"Two".*/, '\0{"half\n$&'),
    };
    const files = Object.entries(changes).map(([name, change]) => {
      const file = twoTurns(world);
      rewrite(file.path, change);
      return { name, id: file.id };
    });
    writeFileSync(transcript(world, engine).path, '');
    await world.start();
    expect((await world.call('session.list', {})).sessions).toHaveLength(files.length);
    for (const file of files) {
      const expected =
        file.name === 'damaged' ? TWO_TURNS.toSpliced(2, 0, 'notice: info') : TWO_TURNS;
      expect(await (await opened(world, file)).story(), file.name).toEqual(expected);
    }
  });

  test('a file that is cut short or replaced loses no row and repeats none', async ({ world }) => {
    const file = transcript(world, engine).turn('One', '1');
    const firstTurn = readFileSync(file.path);
    const session = await opened(world, file.turn('Two', '2'));
    writeFileSync(file.path, firstTurn);
    const kept = [...TWO_TURNS, 'notice: error'];
    expect(await session.story()).toEqual(kept);

    file.turn('Three', '3');
    writeFileSync(`${file.path}.new`, readFileSync(file.path, 'utf8').replaceAll('\n', '   \n'));
    renameSync(`${file.path}.new`, file.path);
    await session.row((row) => row.kind === 'assistant' && row.text === '3');
    expect(await session.story()).toEqual([...kept, 'user: Three', 'assistant: 3']);
  });

  test('a file that is moved is followed to its new place', async ({ world }) => {
    const file = transcript(world, engine).turn('One', '1');
    const session = await opened(world, file);
    const folder =
      engine === 'codex'
        ? join(world.env.CODEX_HOME, 'archived_sessions')
        : join(world.env.CLAUDE_CONFIG_DIR, 'projects/moved');
    const moved = join(folder, basename(file.path));
    mkdirSync(folder);
    renameSync(file.path, moved);
    appendFileSync(moved, readFileSync(file.turn('Two', '2').path));
    rmSync(file.path);
    await session.row((row) => row.kind === 'assistant' && row.text === '2');
    expect(await session.story()).toEqual(TWO_TURNS);
    expect((await world.call('session.list', {})).sessions).toHaveLength(1);
  });

  test('a long file gives the same rows from either end', ({ world }) => {
    const bytes = readFileSync(transcript(world, engine).fill(600).path);
    const fromStart = readAsItGrows(engine, bytes, [0, bytes.length]);
    expect(fromStart.filter(({ status }) => status === 'done')).toHaveLength(600);
    expect(readAsItGrows(engine, bytes, [bytes.length])).toEqual(fromStart);
    expect(readAsItGrows(engine, bytes, [bytes.length >> 1, bytes.length])).toEqual(fromStart);
  });

  test('reading goes on after a crash, and each row is found once', async ({ world }) => {
    const session = await opened(world, transcript(world, engine).fill(3000));
    await world.call('history.indexing', {});
    await world.restart('SIGKILL');
    await indexed(world);
    const { hits } = await world.call('history.search', {
      text: 'Task',
      kind: 'user',
      limit: 1000,
    });
    expect(hits.map(({ snippet }) => Number(/\d+/.exec(snippet)))).toEqual(
      Array.from({ length: 300 }, (_, i) => 300 - i),
    );
    expect(await session.call('timeline.page', { after: hits.at(-1).position })).toMatchObject({
      hasOlder: false,
      hasNewer: true,
    });
  });
});

test('an 80 MB line leaves the page small and Stop working, and loads in pieces', async ({
  world,
}) => {
  const output = `${'a line of output\n'.repeat(2_400_000)}the very end`;
  const file = transcript(world, 'claude')
    .fill(100)
    .add(
      { kind: 'user', text: 'Print' },
      { kind: 'command', command: 'yes', output },
      { kind: 'assistant', text: 'Printed.' },
    );
  expect(statSync(file.path).size).toBeGreaterThan(80_000_000);
  const other = await world.session('codex');
  const pause = gate();
  await other.send(world.model.script('Wait', [pause]));
  await pause.reached;

  const paging = world.call('timeline.page', { sessionId: file.id });
  await other.call('session.stop');
  expect((await other.rest()).session.status).toBe('idle');
  const page = await paging;
  expect(JSON.stringify(page).length).toBeLessThan(60_000);
  const { id: rowId, body } = page.rows.at(-2);
  expect(body).toEqual({ output: output.length });
  const pieces = readPart(
    world.client,
    { sessionId: file.id, rowId, part: 'output' },
    output.length - 300_000,
  );
  expect((await Array.fromAsync(pieces)).map((piece) => piece.length < 300_000)).toEqual([
    true,
    true,
  ]);
  await indexed(world);
  expect(
    (await world.call('history.search', { text: 'the very end', kind: 'command' })).hits,
  ).toMatchObject([{ rowId }]);
});

test('ten clients that ask at once get one list, newest first', async ({ world }) => {
  const titles = Array.from({ length: 400 }, (_, age) => {
    const { path } = transcript(world, ENGINES[age % 2]).turn(`Session ${age}`, 'Yes.');
    utimesSync(path, 1e9 - age, 1e9 - age);
    return `Session ${age}`;
  });
  await world.start();
  const lists = await Promise.all(
    Array.from({ length: 10 }, () => world.connect().call('session.list', {})),
  );
  for (const { sessions } of lists) expect(sessions.map(({ title }) => title)).toEqual(titles);
});

test('Codex: a compressed file opens, and so does one that is compressed later', async ({
  world,
}) => {
  const compress = ({ path }) => {
    writeFileSync(`${path}.zst`, zstdCompressSync(readFileSync(path)));
    rmSync(path);
  };
  const [before, later] = [1, 2].map(() => transcript(world, 'codex').fill(500));
  compress(before);
  const sessions = [await opened(world, before), await opened(world, later)];
  compress(later);
  for (const session of sessions) expect(await session.story()).toHaveLength(500);
});

test('Codex: a revert goes on in a second file, without the turns that it dropped', async ({
  world,
}) => {
  const file = transcript(world, 'codex').turn('One', '1');
  const kept = statSync(file.path).size;
  const watching = await opened(world, file.turn('Dropped', 'x'));
  expect(await watching.story()).toHaveLength(4);

  const first = readFileSync(file.path, 'utf8');
  const meta = JSON.parse(first.split('\n')[0]);
  meta.payload.history_base = { thread_id: file.id, end_byte_offset: kept };
  const rest = readFileSync(file.turn('Two', '2').path, 'utf8').slice(first.length);
  writeFileSync(file.path, first);
  writeFileSync(
    file.path.replace('.jsonl', `_${crypto.randomUUID()}.jsonl`),
    `${JSON.stringify(meta)}\n${rest}`,
  );
  await expect.poll(() => watching.story()).toEqual(TWO_TURNS);

  await world.stop();
  rmSync(world.env.REINS_HOME, { recursive: true });
  expect(await (await opened(world, file)).story()).toEqual(TWO_TURNS);
});

test('Claude: of rival branches, the one that will be resumed shows', async ({ world }) => {
  const file = transcript(world, 'claude').turn('One', '1');
  const fork = file.last;
  const ours = file.turn('Ours', 'a').last;
  const session = await opened(world, file);
  const shown = () => session.view.window.get().rows.map((row) => 'text' in row && row.text);

  file.last = fork;
  file.turn('Theirs', 'b');
  await expect.poll(shown).toEqual(['One', '1', 'Theirs', 'b']);
  expect((await world.call('history.search', { text: 'Ours' })).hits).toEqual([]);
  file.last = ours;
  file.turn('Ours again', 'c');
  const expected = ['One', '1', 'Ours', 'a', 'Ours again', 'c'];
  await expect.poll(shown).toEqual(expected);
  const bytes = readFileSync(file.path);
  expect(readAsItGrows('claude', bytes, [bytes.length]).map((row) => row.text)).toEqual(expected);

  await session.turn('Which?');
  const sent = JSON.stringify(world.model.requests.at(-1));
  expect([sent.includes('Ours again'), sent.includes('Theirs')]).toEqual([true, false]);
});

test('Claude: parallel calls are no branch, and images in results are kept', async ({ world }) => {
  const file = transcript(world, 'claude').add({ kind: 'user', text: 'Look' });
  const data =
    'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';
  const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data } };
  const call = (id, parentUuid) => ({
    type: 'assistant',
    uuid: id,
    parentUuid,
    message: {
      id: 'm',
      content: [{ type: 'tool_use', id, name: 'Read', input: { file_path: id } }],
    },
  });
  const result = (id) => ({
    type: 'user',
    uuid: `of ${id}`,
    parentUuid: id,
    toolUseResult: {},
    message: { content: [{ type: 'tool_result', tool_use_id: id, content: [image] }] },
  });
  appendFileSync(
    file.path,
    [call('a', file.last), call('b', 'a'), result('b'), result('a')]
      .map((line) => `${JSON.stringify(line)}\n`)
      .join(''),
  );
  file.last = 'of a';
  const session = await opened(world, file.add({ kind: 'assistant', text: 'Seen.' }));
  expect(await session.story()).toEqual(['user: Look', 'tool', 'tool', 'assistant: Seen.']);
  const [, { images }] = await session.rows();
  expect(await session.call('image.read', { imageId: images[0].imageId })).toEqual({
    mediaType: 'image/png',
    data,
  });
});
