import { expect } from 'vitest';
import { Transcript } from '../../scripted/transcripts.ts';
import { test, type World } from '../world.ts';

/** As an old Codex writes it: each turn repeats the last running count before it adds its own. */
function oldRollout(world: World, turns: number) {
  const id = crypto.randomUUID();
  const tokens = (responses: number) => ({
    input_tokens: 1000 * responses,
    output_tokens: 10 * responses,
  });
  const count = (responses: number) => ({
    type: 'event_msg',
    payload: {
      type: 'token_count',
      info: responses
        ? { total_token_usage: tokens(responses), last_token_usage: tokens(1) }
        : null,
    },
  });
  const lines = [
    { type: 'session_meta', payload: { id, cwd: world.project, source: 'cli' } },
    ...Array.from({ length: turns }, (_, turn) => [
      { type: 'turn_context', payload: { turn_id: `${id} ${turn}`, model: 'gpt-5.5' } },
      { type: 'event_msg', payload: { type: 'user_message', message: 'Go' } },
      count(turn),
      count(turn + 1),
    ]).flat(),
  ];
  world.write(
    `sessions/2026/05/01/rollout-2026-05-01T10-00-00-${id}.jsonl`,
    lines.map((line) => `${JSON.stringify({ timestamp: new Date(), ...line })}\n`).join(''),
    { root: world.env.CODEX_HOME },
  );
}

test('a count that old Codex repeats is taken once, and two sessions that begin alike twice', async ({
  world,
}) => {
  for (const turns of [3, 1]) oldRollout(world, turns);
  expect((await world.cli('usage', '--by', 'model', '--json')).json).toMatchObject([
    { name: 'gpt-5.5', input: 4000, output: 40 },
  ]);
});

test('a cost that leaves some tokens out says so', async ({ world }) => {
  oldRollout(world, 1);
  await (await world.session('claude')).turn('Hello');
  expect((await world.cli('usage', '--by', 'project')).stdout).toContain('≥ $0.05');
  expect((await world.cli('usage', '--by', 'account')).stdout).toMatch(
    /^Claude.* out +\$0\.05\nCodex.* out +cost unknown\nTotal +13,000 in .* ≥ \$0\.05\n$/,
  );
});

test("a terminal session in an added Claude folder shows at once, as that account's", async ({
  world,
}) => {
  await world.start();
  const folder = `${world.home}/other`;
  const env = { ...world.env, CLAUDE_CONFIG_DIR: folder };
  new Transcript({ engine: 'claude', env, cwd: world.project }).turn('Hello', 'Hi.');
  const wanted = { engine: 'claude', kind: 'sign-in', name: 'Other', folder };
  const { accountId } = await world.call('account.add', wanted);
  expect((await world.call('session.list', {})).sessions).toMatchObject([{ accountId }]);
  expect((await world.cli('usage', '--by', 'account')).stdout).toMatch(/^Claude: Other/);
});
