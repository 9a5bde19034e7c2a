import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { World } from '../bare-world.ts';

/** The folder of the world's only store of checkpoints. */
export function storeOf({ env }: World) {
  const folder = join(env.REINS_HOME, 'checkpoints');
  return join(folder, readdirSync(folder)[0]);
}

/** Every object in that store, whether anything names it or not, as one text. */
export function storedIn(world: World) {
  const args = ['--git-dir', storeOf(world), 'cat-file', '--batch', '--batch-all-objects'];
  return execFileSync('git', args, { env: world.env, encoding: 'latin1', maxBuffer: Infinity });
}

/** Makes the home folder a repository of dotfiles, with secrets beside them that it does not track. */
export function dotfiles(world: World) {
  const inHome = (path: string, text: string, mode = 0o644) =>
    world.write(path, text, { root: world.home, mode });
  inHome('.bashrc', 'alias a=b\n');
  inHome('.gitignore', 'tmp/\n');
  for (const args of [
    ['init', '--quiet'],
    ['add', '.bashrc', '.gitignore'],
  ])
    execFileSync('git', args, { cwd: world.home, env: world.env });
  inHome('.ssh/config', 'SECRET host');
  inHome('.aws/credentials', 'SECRET key');
  inHome('.config/tool/login', 'SECRET token', 0o600);
  inHome('work/.env', 'SECRET=1');
  inHome('work/deploy', '-----BEGIN OPENSSH PRIVATE KEY-----\nSECRET');
  return inHome;
}
