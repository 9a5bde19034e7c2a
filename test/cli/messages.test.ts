import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect } from 'vitest';
import { fail, gate, run, say } from '../../scripted/model.ts';
import { test } from '../world.ts';
import { running } from './running.ts';

test('text arrives as it was typed or piped', async ({ world }) => {
  const session = await world.session('codex');
  await session.send(world.model.script('Hold', [gate()]));
  await session.row((row) => row.kind === 'user');
  const id = `${session.sessionId.toUpperCase()}\r`;
  async function sendBytes(bytes: Buffer) {
    const { child, ended } = running(world, 'send', id, '-', '--queue');
    child.stdin.end(bytes);
    return ended;
  }
  const typed = ['- fix this\n- and that', '-Verify it', '--json is broken'];
  const [latin] = await Promise.all([
    sendBytes(Buffer.from('café', 'latin1')),
    sendBytes(Buffer.from('\ufeffone\r\ntwo\r\n')),
    sendBytes(Buffer.from('\ufeffда 🐎', 'utf16le')),
    world.cli('send', id, '--queue', '--', '--help'),
    ...typed.map((text) => world.cli('send', id, text, '--queue')),
  ]);
  const { outbox } = await session.call('session.detail');
  expect(outbox.map(({ text }) => text).toSorted()).toEqual(
    [...typed, 'one\r\ntwo\r\n', 'да 🐎', '--help'].toSorted(),
  );
  expect(latin).toMatchObject({ code: 1, stderr: expect.stringContaining('not UTF-8') });
});

test('send --wait prints the whole answer to its own message, or fails with the run', async ({
  world,
}) => {
  const session = await world.session('codex');
  const [pause, long] = [gate(), 'word '.repeat(14_000).trim()];
  world.model.script('Talk', [pause, say(long, { pieceLength: 20_000 })]);
  const talk = world.cli('send', session.sessionId, 'Talk', '--wait');
  await pause.reached;
  await session.send('Other', { queue: true });
  pause.open();
  expect((await talk).stdout.length).toBe(long.length + 1);

  await world.cli('send', session.sessionId, '-', '--wait', { stdin: '/clear\r\n' });
  expect((await session.story()).at(-1)).toBe('notice: cleared');

  world.model.script('Fail', [fail(401)]);
  expect(await world.cli('send', session.sessionId, 'Fail', '--wait', '--json')).toMatchObject({
    code: 1,
    json: [{ queueId: expect.any(String) }, { error: { code: 'signed-out' } }],
  });
});

test('approvals shows the command, and approve and deny answer it once', async ({ world }) => {
  const session = await world.session('codex');
  const asks = (name: string) => [run(`touch ${name}`, { escalate: true })];
  await session.send(world.model.script('Touch', asks('yes'), asks('no')));
  const { approvalId } = await session.approval();
  const [listed, plain] = await Promise.all([
    world.cli('approvals', '--json'),
    world.cli('approvals'),
  ]);
  expect(listed.json).toMatchObject([
    { approvalId, sessionId: session.sessionId, command: 'touch yes' },
  ]);
  expect(plain.stdout).toContain('$ touch yes');
  expect((await world.cli('approve', approvalId.slice(0, 8))).stdout).toBe('Allowed.\n');

  const second = await session.until(({ approvals }) =>
    approvals.find((open) => open.approvalId !== approvalId),
  );
  expect(await world.cli('deny', approvalId, '--json')).toMatchObject({
    code: 1,
    json: [{ error: { code: 'conflict' } }],
  });
  await world.cli('deny', second.approvalId, '--reason', '- not that one');
  await session.rest();
  expect(readdirSync(world.project)).toContain('yes');
  expect(readdirSync(world.project)).not.toContain('no');
  expect((await session.call('approval.log')).log.map(({ decision }) => decision.reason)).toContain(
    '- not that one',
  );
});

test('a queue that stop has held is listed, changed and resumed', async ({ world }) => {
  const pause = gate();
  const session = await world.session('codex');
  await session.send(world.model.script('Hold', [pause]));
  await pause.reached;
  const ids = [];
  for (const text of ['A', 'B', 'C', 'D'])
    ids.push((await session.send(text, { queue: true })).queueId.slice(0, 8));
  expect((await world.cli('stop', session.sessionId)).stdout).toMatch(
    /^Stopped. The queue is held/,
  );
  await Promise.all([
    world.cli('queue', 'edit', ids[0], '-', { stdin: 'A2' }),
    world.cli('queue', 'remove', ids[1]),
    world.cli('queue', 'move', ids[2], '--before', ids[0]),
  ]);
  expect((await world.cli('queue')).stdout).toMatch(/held +C\n.*held +A2\n.*held +D\n$/);
  await world.cli('queue', 'now', ids[3]);
  await session.rest();
  await world.cli('queue', 'resume', session.sessionId);
  await session.rest();
  expect(world.model.requests.at(-1).prompts.slice(-3)).toEqual(['D', 'C', 'A2']);
});

test('a message without a receipt is kept, and sent only when asked', async ({ world }) => {
  const session = await world.session('codex');
  const { port } = await world.call('daemon.status', {});
  await world.stop();
  // With its port taken, the daemon cannot start.
  const squatter = createServer((socket) => socket.destroy()).listen(port, '127.0.0.1');
  const failed = await world.cli('send', session.sessionId, 'Hello');
  await once(squatter.close(), 'close');
  expect(failed).toMatchObject({ code: 1, stderr: expect.stringMatching(/in use.*reins unsent/) });

  await world.start();
  expect((await world.cli('unsent', '--json')).json).toMatchObject([{ text: 'Hello' }]);
  expect(await session.story()).toEqual([]);
  await world.cli('unsent', '--send');
  await session.rest();
  expect(await session.story()).toEqual(['user: Hello', 'assistant: echo: Hello']);
  expect(readdirSync(join(world.env.REINS_HOME, 'unsent'))).toEqual([]);
});
