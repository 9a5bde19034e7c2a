import { readdirSync } from 'node:fs';
import { expect } from 'vitest';
import { createSampleProject } from '../../scripted/sample-project.ts';
import { test } from '../world.ts';

test.runIf(process.platform === 'linux')('uninstall leaves no launcher', async ({ world }) => {
  await world.cli('install');
  await world.cli('uninstall');
  expect(readdirSync(world.env.REINS_HOME)).toEqual([]);
});

test("the demo's project is a repository with everything committed", async ({ world }) => {
  const session = await world.session('codex', { cwd: createSampleProject(world.home) });
  expect(await session.call('changes.get', { scope: 'tree' })).toMatchObject({ files: [] });
});
