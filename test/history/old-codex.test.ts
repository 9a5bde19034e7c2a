// Codex's earlier format has no ids, holds each message twice, and files injected context as the person's.
import { execFileSync } from 'node:child_process';
import { expect } from 'vitest';
import { gate, run, say } from '../../scripted/model.ts';
import { codexBinary } from '../../src/platform/engine-binaries.ts';
import { test, type World } from '../world.ts';
import { opened } from './terminal.ts';

const STORY = [
  'user: List',
  'command: ls',
  'assistant: Done.',
  'user: Again',
  'command: ls',
  'assistant: Done.',
];

function oldRollout(world: World, ...ending: [string, object][]) {
  const id = crypto.randomUUID();
  const timestamp = '2026-05-01T10:00:00.000Z';
  const message = (role, type, text): [string, object] => [
    'response_item',
    { type: 'message', role, content: [{ type, text }] },
  ];
  const turn = (prompt: string): [string, object][] => [
    message('user', 'input_text', prompt),
    ['event_msg', { type: 'user_message', message: prompt }],
    [
      'response_item',
      { type: 'function_call', name: 'exec_command', arguments: '{"cmd":"ls"}', call_id: prompt },
    ],
    [
      'response_item',
      {
        type: 'function_call_output',
        call_id: prompt,
        output: 'Process exited with code 0\nOutput:\na.txt\n',
      },
    ],
    ['event_msg', { type: 'agent_message', message: 'Done.' }],
    message('assistant', 'output_text', 'Done.'),
    ['event_msg', { type: 'task_complete', turn_id: prompt }],
  ];
  const lines = [
    [
      'session_meta',
      {
        id,
        timestamp,
        cwd: world.project,
        originator: 'codex_cli_rs',
        cli_version: '0.130.0',
        source: 'cli',
      },
    ],
    message('user', 'input_text', '<environment_context>injected</environment_context>'),
    ...turn('List'),
    ...turn('Again'),
    ...ending,
  ].map(([type, payload]) => `${JSON.stringify({ timestamp, type, payload })}\n`);
  world.write(`sessions/2026/05/01/rollout-2026-05-01T10-00-00-${id}.jsonl`, lines.join(''), {
    root: world.env.CODEX_HOME,
  });
  return { id };
}

test('each new row of an old session shows once, also after a restart', async ({ world }) => {
  const session = await opened(world, oldRollout(world));
  expect(await session.story()).toEqual(STORY);
  await session.turn(world.model.script('More', [run('echo more')], [say('Done.')]));
  const live = await session.rows();
  await world.restart();
  expect(await session.rows()).toEqual(live);
  await session.turn('Last');
  expect(await session.story()).toEqual([
    ...STORY,
    'user: More',
    'command: echo more',
    'assistant: Done.',
    'user: Last',
    'assistant: echo: Last',
  ]);
});

test("after a crash, the turn's rows are the file's", async ({ world }) => {
  const session = await opened(world, oldRollout(world));
  const pause = gate();
  await session.send(world.model.script('More', [say('Starting.'), run('echo more')], [pause]));
  await pause.reached;
  await world.restart('SIGKILL');
  await session.rest();
  expect(await session.story()).toEqual([
    ...STORY,
    'user: More',
    'assistant: Starting.',
    'command: echo more',
    'notice: interrupted',
  ]);
});

test('after a crash, the text that was streaming stays', async ({ world }) => {
  const session = await opened(world, oldRollout(world));
  await session.send(world.model.script('More', [say(['Half of an answer', gate()])]));
  await session.row((row) => row.kind === 'assistant' && row.text === 'Half of an answer');
  await world.restart('SIGKILL');
  await session.rest();
  expect((await session.story()).slice(STORY.length)).toEqual([
    'user: More',
    'assistant (interrupted): Half of an answer',
    'notice: interrupted',
  ]);
});

test('a turn that was rolled back is left out', async ({ world }) => {
  const session = await opened(
    world,
    oldRollout(world, ['event_msg', { type: 'thread_rolled_back', num_turns: 1 }]),
  );
  expect(await session.story()).toEqual(STORY.slice(0, 3));
});

test("Codex's migration of the file repeats nothing and loses nothing", async ({ world }) => {
  const session = await opened(world, oldRollout(world));
  expect(await session.story()).toEqual(STORY);
  execFileSync(codexBinary(), ['migrate-rollouts', '--apply'], { env: world.env, stdio: 'pipe' });
  expect(await session.story()).toEqual(STORY);
  await session.turn('More');
  expect(await session.story()).toEqual([...STORY, 'user: More', 'assistant: echo: More']);
});
