import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../world.ts';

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
