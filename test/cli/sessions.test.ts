import { expect } from 'vitest';
import { gate, run, say } from '../../scripted/model.ts';
import { answers, storedSession } from '../timeline/stored-session.ts';
import { ENGINES, test } from '../world.ts';
import { running } from './running.ts';

test.for(ENGINES)('a script runs %s with no daemon started', async (engine, { world }) => {
  world.write('notes.txt', 'remember\n');
  const create = ['new', '--engine', engine, '--cwd', '.', '--op', crypto.randomUUID()];
  const [{ sessionId }] = (await world.cli(...create, '--json')).json;
  expect((await world.cli(...create)).stdout).toBe(`${sessionId}\n`);

  const operationId = crypto.randomUUID();
  const text = world.model.script('Read it', [run('cat notes.txt')], [say('It says remember.')]);
  const send = ['send', sessionId, text, '--op', operationId];
  expect((await world.cli(...send, '--json')).json).toEqual([
    { queueId: expect.any(String), operationId },
  ]);
  expect(await world.cli(...send, '--wait')).toMatchObject({
    code: 0,
    stdout: 'It says remember.\n',
  });

  const [rows, plain, list] = await Promise.all([
    world.cli('--json', 'rows', sessionId, '--full'),
    world.cli('rows', sessionId.slice(0, 4)),
    world.cli('ls', '--json'),
  ]);
  expect(rows.json).toMatchObject([
    { id: operationId, kind: 'user', text, operationId },
    { kind: 'command', command: 'cat notes.txt', output: expect.stringContaining('remember') },
    { kind: 'assistant', text: 'It says remember.' },
  ]);
  expect(plain.stdout).toBe('> Read it\n$ cat notes.txt\nIt says remember.\n');
  expect(list.json).toMatchObject([
    {
      sessionId,
      engine,
      engineSessionId: expect.any(String),
      cwd: world.project,
      title: text,
      status: 'idle',
    },
  ]);
});

test('rows gives the newest or all, whole, and cannot steer the terminal', async ({ world }) => {
  const long = 'long '.repeat(20_000);
  const texts = { 248: long, 249: '\x1b[2Jplain\u202e' };
  const { sessionId } = await storedSession(
    world,
    answers(250, (index) => texts[index] ?? `${index}`),
  );
  const rows = (...options: string[]) => world.cli('rows', sessionId, ...options);
  const [usual, all, last, none, plain] = await Promise.all([
    rows('--json'),
    rows('--json', '--all'),
    rows('--json', '--last', '2'),
    rows('--json', '--last', '0'),
    rows('--last', '1'),
  ]);
  expect(all.json.map(({ id }) => id)).toEqual(answers(250).map(({ id }) => id));
  expect(usual.json).toEqual(all.json.slice(-100));
  expect(last.json.map(({ text }) => text.length)).toEqual([long.length, texts[249].length]);
  expect(none).toMatchObject({ code: 0, json: [] });
  expect(plain).toMatchObject({
    stdout: 'plain\\u{202e}\n',
    stderr: expect.stringContaining('--all'),
  });
});

test('rows --follow prints each row once, across a crash, until the daemon quits', async ({
  world,
}) => {
  const pause = gate();
  const session = await world.session('codex');
  await session.send(world.model.script('One', [say(['Half', pause, ' and whole.'])]));
  await session.row((row) => row.status === 'running');
  const { printed, ended } = running(world, 'rows', session.sessionId, '--follow');
  await expect.poll(() => printed.stdout).toBe('> One\n');
  pause.open();
  await session.rest();
  await expect.poll(() => printed.stdout).toContain('whole.');

  await world.stop('SIGKILL');
  await session.turn('Two');
  await expect.poll(() => printed.stdout).toContain('echo: Two');
  await world.cli('quit');
  expect(await ended).toEqual({
    code: 1,
    stdout: '> One\nHalf and whole.\n\n> Two\necho: Two\n',
    stderr: 'reins: The daemon has quit.\n',
  });
});

test('wait starts a crashed daemon again, and lasts until the queue has run', async ({ world }) => {
  const session = await world.session('codex');
  await session.send(world.model.script('Ask', [run('touch x', { escalate: true })]));
  await session.send('Next', { queue: true });
  const { printed, ended } = running(world, 'wait', session.sessionId);
  await expect.poll(() => printed.stderr).toContain('Waiting for your answer');
  await world.stop('SIGKILL');
  expect(await ended).toMatchObject({ code: 0, stdout: 'idle\n' });
  expect((await session.story()).slice(-2)).toEqual(['user: Next', 'assistant: echo: Next']);
});

test('status, call and quit', async ({ world }) => {
  expect((await world.cli('quit', '--json')).json).toEqual([{ pid: null }]);
  const [status] = (await world.cli('status', '--json')).json;
  const [called, piped, opened] = await Promise.all([
    world.cli('call', 'daemon.status', '--json'),
    world.cli('call', 'session.list', '-', '--json', { stdin: '\ufeff{"sessionIds": []}\r\n' }),
    // The other systems always have a display, on which a window would open.
    process.platform === 'linux' && world.cli('.'),
  ]);
  expect(called.json).toEqual([status]);
  expect(piped.json).toEqual([{ sessions: [], mark: expect.any(String) }]);
  if (opened) expect(opened.stdout).toContain(`http://127.0.0.1:${status.port}/#ticket=`);
  expect((await world.cli('quit', '--json')).json).toEqual([{ pid: status.pid }]);
  await expect(fetch(`http://127.0.0.1:${status.port}`)).rejects.toThrow();
});
