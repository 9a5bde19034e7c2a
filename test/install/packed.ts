// `npm run test:packed -- [NODE] [--git]`: installs the packed Reins outside the checkout, or with
// --git the repository into another project, and runs a session with each engine on that Node.
// It fetches packages, so it is no part of `npm test`.
import { equal } from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs, promisify } from 'node:util';
import { ENGINES, World } from '../bare-world.ts';

const {
  values,
  positionals: [node = process.execPath],
} = parseArgs({ allowPositionals: true, options: { git: { type: 'boolean' } } });
const run = async (args: string[], options: object) =>
  (await promisify(execFile)(node, args, options)).stdout.toString().trim();
const npm = (cwd: string, ...args: string[]) =>
  run([process.env.npm_execpath ?? '', '--no-audit', '--no-fund', '--loglevel=error', ...args], {
    cwd,
  });

const root = join(import.meta.dirname, '../..');
const world = await World.create();
try {
  const prefix = join(world.home, 'installed');
  mkdirSync(prefix);
  if (values.git)
    await npm(prefix, 'install', '--prefix', prefix, `git+${pathToFileURL(root).href}`);
  else
    await npm(
      prefix,
      'install',
      '--global',
      '--prefix',
      prefix,
      join(world.home, await npm(root, 'pack', '--silent', '--pack-destination', world.home)),
    );

  const bin = join(
    await npm(prefix, 'root', '--prefix', prefix, ...(values.git ? [] : ['--global'])),
    'reins/bin/reins.js',
  );
  const reins = (...args: string[]) => run([bin, ...args], { cwd: world.project, env: world.env });
  for (const engine of ENGINES) {
    equal(
      await reins('send', await reins('new', '--engine', engine), 'Hello', '--wait'),
      'echo: Hello',
    );
    console.log(
      `${engine} ran, from an installed Reins started on Node ${await run(['--version'], {})}`,
    );
  }
} finally {
  await world.close();
}
