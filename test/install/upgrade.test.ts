import { execFile } from 'node:child_process';
import { cpSync, existsSync, globSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { version } from '../../package.json';
import { gate, say } from '../../scripted/model.ts';
import { test } from '../app/app.ts';

test('a newer Reins replaces an older daemon once it is idle, and an open app reloads', async ({
  app,
  world,
}) => {
  const [root, old] = [join(import.meta.dirname, '../..'), join(world.home, 'old')];
  for (const name of ['bin', 'dist', 'package.json'])
    cpSync(join(root, name), join(old, name), { recursive: true });
  symlinkSync(join(root, 'node_modules'), join(old, 'node_modules'), 'junction');
  for (const file of globSync(`${old}/dist/*.js`))
    writeFileSync(file, readFileSync(file, 'utf8').replaceAll(`"${version}"`, '"0.0.9"'));
  await world.start({ bin: join(old, 'bin/reins.js') });
  const [session, held] = [await app.openSession(), gate()];
  await session.send(world.model.script('Talk', [say(['Half, ', held, 'and the rest.'])]));
  await held.reached;
  expect((await world.cli('status', '--json')).json).toMatchObject([{ version: '0.0.9' }]);

  const reloaded = app.page.waitForEvent('load');
  held.open();
  await reloaded;
  expect(await world.call('daemon.status', {})).toMatchObject({ version });
  expect(await session.story()).toEqual(['user: Talk', 'assistant: Half, and the rest.']);
});

test.runIf(process.platform === 'linux')(
  'install makes an entry and a unit that starts Reins; uninstall keeps the data',
  async ({ world }) => {
    world.env.REINS_HOME = join(world.home, 'my reins');
    const [{ paths }] = (await world.cli('install', '--json')).json;
    const [entry, , unit] = paths.map((path) => readFileSync(path, 'utf8'));
    expect(entry).toContain(`Exec="${world.env.REINS_HOME}/open"`);
    execFile(/^ExecStart="(.*)"$/m.exec(unit)[1], {
      env: { HOME: world.home, PATH: '/usr/bin:/bin' },
    });
    await world.call('daemon.status', {});

    await world.cli('uninstall');
    expect([
      paths.filter(existsSync),
      existsSync(join(world.env.REINS_HOME, 'appdata.db')),
    ]).toEqual([[], true]);
  },
);
