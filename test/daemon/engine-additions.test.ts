// Each engine runs behind a filter that adds what a later version of it might say.
import { appendFileSync, globSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { fail } from '../../scripted/model.ts';
import { claudeBinary, codexBinary } from '../../src/platform/engine-binaries.ts';
import { test, type World } from '../world.ts';

/** `rewrite` runs in the filter's process, so it can use nothing from this file. */
function filtered(world: World, binary: string, rewrite: (frame) => unknown[]) {
  const script = `#!${process.execPath}
    const stdio = ['inherit', 'pipe', 'inherit'];
    const engine = require('child_process').spawn(${JSON.stringify(binary)}, process.argv.slice(2), { stdio });
    require('readline').createInterface(engine.stdout).on('line', (line) => {
      for (const frame of (${rewrite.toString()})(JSON.parse(line))) console.log(JSON.stringify(frame));
    });
    engine.on('close', (code) => (process.exitCode = code ?? 1));`;
  return world.write('newer-engine', script, { root: world.home, mode: 0o755 });
}

function appendToTranscript(folder: string, pattern: string, lines: unknown[]) {
  const [path] = globSync(pattern, { cwd: folder });
  appendFileSync(join(folder, path), lines.map((line) => `${JSON.stringify(line)}\n`).join(''));
}

function newerCodex(frame) {
  if (frame.method !== 'turn/completed') return [frame];
  const { threadId, turn } = frame.params;
  const about = { threadId, turnId: turn.id };
  const item = { type: 'hologram', id: 'h1', status: 'shimmering' };
  if (turn.error) turn.error.codexErrorInfo = { solarFlare: { strength: 9 } };
  else turn.status = 'completedWithHonours';
  return [
    { method: 'weather/changed' },
    { method: 'thread/mood/changed', params: about },
    { method: 'item/started', params: { ...about, item } },
    { method: 'item/hologram/delta', params: { ...about, itemId: 'h1', delta: 7 } },
    { method: 'item/completed', params: { ...about, item } },
    frame,
  ];
}

function newerClaude(frame) {
  if (frame.type === 'assistant' && frame.error) return [{ ...frame, error: 'solar_flare' }];
  if (frame.type !== 'result') return [frame];
  const about = { session_id: frame.session_id, parent_tool_use_id: null };
  const block = { type: 'content_block_start', index: 5, content_block: { type: 'hologram' } };
  const delta = { type: 'content_block_delta', index: 5, delta: { type: 'hologram_delta' } };
  return [
    { ...about, type: 'weather' },
    { ...about, type: 'system', subtype: 'mood_changed' },
    { ...about, type: 'system', subtype: 'status', status: 'pondering' },
    ...[block, delta, { type: 'ripple' }].map((event) => ({
      ...about,
      type: 'stream_event',
      event,
    })),
    { ...frame, subtype: 'success_with_honours', stop_reason: 'satisfied' },
  ];
}

describe.skipIf(process.platform === 'win32').for([
  { engine: 'codex', variable: 'REINS_CODEX_BIN', binary: codexBinary, rewrite: newerCodex },
  { engine: 'claude', variable: 'REINS_CLAUDE_BIN', binary: claudeBinary, rewrite: newerClaude },
])('$engine', ({ engine, variable, binary, rewrite }) => {
  test('goes on after frames, statuses and error codes that are new', async ({ world }) => {
    world.env[variable] = filtered(world, binary(), rewrite);
    const session = await world.session(engine);
    const failed = await session.turn(world.model.script('Fail', [fail(400)]));
    expect(failed.session.problem).toMatchObject({ code: 'engine-failed' });
    expect((await session.turn('Again')).session).toMatchObject({ status: 'idle', undelivered: 0 });

    expect(await session.story()).toContain('assistant: echo: Again');
    if (engine === 'codex') {
      expect(await session.rows()).toContainEqual(
        expect.objectContaining({ kind: 'tool', name: 'hologram', status: 'done' }),
      );
    }
    expect(world.log).toBe('');
  });
});

describe.for(['codex', 'claude'])('%s', (engine) => {
  test('shows a new kind of item in a transcript as a generic row', async ({ world }) => {
    const session = await world.session(engine);
    const { engineSessionId: sessionId } = (await session.turn('One')).session;
    await world.stop();
    if (engine === 'codex') {
      const item = { type: 'Hologram', id: 'h1', status: 'shimmering' };
      appendToTranscript(world.env.CODEX_HOME, `sessions/**/*${sessionId}.jsonl`, [
        { type: 'weather', payload: { type: 'forecast' } },
        { type: 'event_msg', payload: { type: 'item_completed', turn_id: 't1', item } },
      ]);
    } else {
      const message = { id: 'm1', role: 'assistant', content: [{ type: 'hologram', depth: 3 }] };
      appendToTranscript(world.env.CLAUDE_CONFIG_DIR, `projects/*/${sessionId}.jsonl`, [
        { type: 'weather', sessionId },
        { type: 'system', subtype: 'mood_changed', sessionId },
        { type: 'assistant', sessionId, message },
      ]);
    }
    await world.start();
    await session.turn('Two');
    expect(await session.rows()).toMatchObject([
      { text: 'One' },
      { text: 'echo: One' },
      { kind: 'tool', name: 'hologram', status: 'done' },
      { text: 'Two' },
      { text: 'echo: Two' },
    ]);
  });
});
