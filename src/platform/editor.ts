import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { ReinsError } from '../protocol/errors.ts';
import { withoutMark } from './processes.ts';

/** The system's own "open" is no fallback: for a script, it may mean "run". */
const EDITORS = ['code', 'cursor', 'windsurf', 'codium', 'zed', 'subl'];

export async function openInEditor(
  path: string,
  line: number,
  env: NodeJS.ProcessEnv,
): Promise<void> {
  const editor = (env.REINS_EDITOR ? [env.REINS_EDITOR] : EDITORS)
    .flatMap((name) => placesOf(name, env))
    .find(existsSync);
  if (!editor)
    throw new ReinsError(
      'not-found',
      `No editor was found (${env.REINS_EDITOR ?? EDITORS.join(', ')}). Set REINS_EDITOR to its program, then restart Reins.`,
    );
  const name = basename(editor, '.exe').toLowerCase();
  const args = ['zed', 'subl'].includes(name)
    ? [`${path}:${line}`]
    : EDITORS.includes(name)
      ? ['--goto', `${path}:${line}`]
      : [path];
  const child = spawn(editor, args, { env: withoutMark(env), detached: true, stdio: 'ignore' });
  child.unref();
  await once(child, 'spawn');
}

/** On Windows the path holds an editor's `bin` folder, with a script that would need a shell. */
function placesOf(name: string, env: NodeJS.ProcessEnv): string[] {
  if (name !== basename(name)) return [name];
  const files = process.platform === 'win32' ? [`${name}.exe`, `../${name}.exe`] : [name];
  return (env.PATH ?? env.Path ?? '')
    .split(delimiter)
    .filter(Boolean)
    .flatMap((folder) => files.map((file) => join(folder, file)));
}
