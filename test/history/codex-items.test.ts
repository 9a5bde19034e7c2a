import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { call, mcp, say } from '../../scripted/model.ts';
import { PICTURE } from '../../scripted/picture.ts';
import { test } from '../world.ts';
import { readAsItGrows } from './reading.ts';
import { fixture } from './recordings.ts';

const MCP_SERVER = join(import.meta.dirname, '../../scripted/mcp-server.ts');
const images = [{ mediaType: 'image/png' }];

/** The rows that these events add to a recording. They need OpenAI's service, or an older Codex. */
function rowsOf(...payloads: object[]) {
  const lines = payloads.map((payload) => `${JSON.stringify({ type: 'event_msg', payload })}\n`);
  const bytes = Buffer.from(fixture('codex/editor') + lines.join(''));
  return readAsItGrows('codex', bytes, [bytes.length]).slice(2);
}

const item = (fields: object) => ({
  type: 'item_completed',
  turn_id: 'turn',
  item: { id: crypto.randomUUID(), ...fields },
});
const extension = (kind: string, fields: object) => item({ type: 'Extension', kind, ...fields });
const message = (text: string) => item({ type: 'UserMessage', content: [{ text }] });

test("an extension's item shows its query, its picture or its own name", () => {
  const rows = rowsOf(
    extension('web.search', { query: 'tax rates', action: { type: 'search' } }),
    extension('web.search', { query: '', action: { type: 'openPage', url: 'https://a.test/' } }),
    extension('image_gen.generation', {
      status: 'completed',
      revisedPrompt: 'A cart',
      result: PICTURE,
    }),
    extension('image_gen.generation', {
      status: 'failed',
      failure: { type: 'usageLimitExceeded' },
    }),
    extension('maps.route', { destination: 'Lisbon' }),
  );
  expect(rows).toMatchObject([
    { name: 'Search the web', argument: 'tax rates' },
    { name: 'Fetch', argument: 'https://a.test/' },
    { name: 'Generate an image', argument: 'A cart', images },
    { status: 'failed', output: expect.stringContaining('usage limit') },
    { name: 'maps.route', argument: 'Lisbon' },
  ]);
});

test('a turn that ends at a limit says so, although no error is recorded', () => {
  const end = { type: 'task_complete', turn_id: 'turn', last_agent_message: null };
  const count = { type: 'token_count', rate_limits: { primary: { used_percent: 100 } } };
  const budget = { type: 'turn_aborted', turn_id: 'next', reason: 'budget_limited' };
  expect(rowsOf(message('One'), count, end, message('Two'), budget)).toMatchObject([
    { kind: 'user' },
    { topic: 'error', text: expect.stringContaining('usage limit') },
    { kind: 'user' },
    { topic: 'error', text: expect.stringContaining('budget') },
  ]);
});

test("a person's own headings are not taken for an editor's context", () => {
  const text = '# Background\n\nThe cart is slow.\n\n## My request:\nMake it fast';
  expect(rowsOf(message(text))).toMatchObject([{ text }]);
});

test("a run in Reins shows a tool's picture, a wait and a failed patch", async ({ world }) => {
  appendFileSync(
    join(world.env.CODEX_HOME, 'config.toml'),
    `[mcp_servers.sample]
    command = ${JSON.stringify(process.execPath)}
    args = [${JSON.stringify(MCP_SERVER)}]
    default_tools_approval_mode = "approve"`,
  );
  const patch = '*** Begin Patch\n*** Update File: absent.js\n@@\n-a\n+b\n*** End Patch';
  const session = await world.session('codex');
  await session.turn(
    world.model.script(
      'Go',
      [mcp('sample', 'draw')],
      [call('clock.sleep', { duration_ms: 10 })],
      [call('exec', `await tools.apply_patch(\`${patch}\`);`)],
      [say('Over.')],
    ),
  );
  expect(await session.rows()).toMatchObject([
    { kind: 'user' },
    { name: 'sample.draw', images },
    { name: 'Wait', argument: '10 ms' },
    { kind: 'edit', status: 'failed', files: [{ path: 'absent.js' }] },
    { text: 'Over.' },
  ]);
});
