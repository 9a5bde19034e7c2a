import { existsSync } from 'node:fs';
import { expect } from 'vitest';
import { transcript } from '../history/terminal.ts';
import { test } from '../world.ts';

test('the first search ever waits for the index, and takes filters', async ({ world }) => {
  const long = transcript(world, 'codex').turn('Find the --needle "here"', 'Found.').fill(3000);
  transcript(world, 'claude').turn('Hello', 'No needle.');

  const { json } = await world.cli('search', '--json', '--', '--needle "here');
  expect(json).toMatchObject([
    { sessionId: long.id, rowId: expect.any(String), snippet: 'Find the --needle "here"' },
  ]);
  expect((await world.cli('search', 'needle', '--kind', 'assistant')).stdout).toMatch(
    /^\w{8} {2}assistant {2}No needle\.\n$/,
  );
  expect((await world.cli('search', 'needle', '--kind', 'poem')).stderr).toContain('kind');
  expect((await world.cli('search', 'zebra')).stderr).toContain('Nothing was found.');
});

test('a session is organised, exported, handed back and deleted', async ({ world }) => {
  const { id, path } = transcript(world, 'claude').add(
    { kind: 'user', text: 'Show it' },
    { kind: 'command', command: 'cat a.md', output: '```\ninside\n```\n' },
    { kind: 'assistant', text: 'Shown.' },
  );
  await world.cli('rename', id, 'My work');
  await world.cli('pin', id);
  await world.cli('archive', id);
  expect((await world.cli('ls', '--json')).json).toMatchObject([
    { title: 'My work', pinned: true, archived: true },
  ]);

  const { stdout } = await world.cli('export', id);
  expect(stdout).toMatch(/^# My work\n/);
  expect(stdout).toContain('```sh\ncat a.md\n```\n\n````\n```\ninside\n```\n````\n\nShown.\n');
  expect((await world.cli('resume', id)).stdout).toContain(`claude --resume ${id}`);

  await world.cli('delete', id, '--transcript');
  expect((await world.cli('ls', '--json')).json).toEqual([]);
  expect(existsSync(path)).toBe(false);
});
