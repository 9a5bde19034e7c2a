import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { PAGE, reference } from '../../scripts/cli-reference.ts';
import { test } from '../world.ts';

test('a mistake exits with 1 and names its cause', async ({ world }) => {
  const { sessionId: id } = await world.session('codex');
  const mistakes: [string[], string, RegExp][] = [
    [['sned', id, 'Hi', '--wait'], 'not-found', /"sned" is neither a command nor a folder/],
    [['help', 'sned'], 'not-found', /"sned" is neither/],
    [['send', id], 'invalid-params', /'text'. See `reins send --help`/],
    [['send', id, 'fix', 'the', 'bug'], 'invalid-params', /Put quotes/],
    [['send', id, '-Verbose'], 'invalid-params', /put -- before it/],
    [['send', id, 'Hi', '--wiat'], 'invalid-params', /Did you mean --wait\? See/],
    [['send', id, 'Hi', '--op', '7'], 'invalid-params', /must be a UUID/],
    [['send', id, 'Hi', '--image', 'gone.png'], 'not-found', /gone.png/],
    [['send', id, '-'], 'invalid-params', /message is empty/],
    [['send', '', 'Hi'], 'invalid-params', /id of the session is empty/],
    [['wait', crypto.randomUUID()], 'not-found', /There is no session/],
    [['new', '--cwd', 'gone'], 'not-found', /gone does not exist/],
    [['call', 'session.list', '{a:1}'], 'invalid-params', /not JSON/],
  ];
  await Promise.all(
    mistakes.map(async ([args, code, words]) => {
      expect(await world.cli(...args, '--json'), args.join(' ')).toMatchObject({
        code: 1,
        stderr: '',
        json: [{ error: { code, message: expect.stringMatching(words) } }],
      });
    }),
  );
  expect(await world.cli('send', id, '-', { stdin: 'x'.repeat(5_000_000) })).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringMatching(/^reins: The text is too long/),
  });
  expect((await world.cli('unsent', '--json')).json).toEqual([]);
});

test('docs/commands.md describes the commands as they are', () => {
  expect(readFileSync(PAGE, 'utf8'), 'The page is stale. Run `npm run docs`.').toBe(reference());
});
