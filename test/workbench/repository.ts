import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { meanwhile, say } from '../../scripted/model.ts';
import type { World } from '../bare-world.ts';
import type { TestSession } from '../session.ts';

/** Makes the project a repository, and gives its `git`. With `files`, they are its first commit. */
export function repository(world: World, files?: Record<string, string | Uint8Array>) {
  const git = (...args: string[]) =>
    execFileSync('git', args, {
      cwd: world.project,
      env: world.env,
      encoding: 'utf8',
      maxBuffer: Infinity,
    }).trim();
  world.write(
    '.gitconfig',
    '[user]\nname = Tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n',
    { root: world.home },
  );
  git('init', '--quiet');
  for (const [path, content] of Object.entries(files ?? {})) world.write(path, content);
  if (files)
    for (const args of [
      ['add', '.'],
      ['commit', '--quiet', '-m', 'First'],
    ])
      git(...args);
  return git;
}

/** Every file of the project, byte for byte. */
export function filesOf({ project }: World) {
  const files = readdirSync(project, { recursive: true, withFileTypes: true }).filter(
    (entry) => entry.isFile() && !/\.git($|\/)/.test(entry.parentPath),
  );
  return Object.fromEntries(
    files.map(({ parentPath, name }) => [
      relative(project, join(parentPath, name)),
      readFileSync(join(parentPath, name), 'latin1'),
    ]),
  );
}

/** A turn during which the files change behind the engine's back, as a command would change them. */
export async function turnThat(
  world: World,
  session: TestSession,
  prompt: string,
  change: () => unknown,
) {
  const { operationId } = await session.send(
    world.model.script(prompt, [meanwhile(async () => void change()), say('Changed.')]),
  );
  await session.rest();
  return operationId;
}
