import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { meanwhile, run, say } from '../../scripted/model.ts';
import { isAtRest } from '../../src/client/session-list.ts';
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

/** Runs a scripted turn and allows whatever the agent asks, after `whileAsked`. Gives its row's id. */
export async function turnOf(session: TestSession, prompt: string, whileAsked?: () => unknown) {
  const { operationId } = await session.send(prompt);
  const answered = new Set<string>();
  for (;;) {
    const next = await session.until(
      ({ approvals, session: summary }) =>
        approvals.find(({ approvalId }) => !answered.has(approvalId)) ?? isAtRest(summary),
    );
    if (next === true) {
      if (isAtRest((await session.call('session.detail')).session)) return operationId;
      continue;
    }
    answered.add(next.approvalId);
    await whileAsked?.();
    await session.answer(next);
  }
}

/** The scripted model answers at once. A real one leaves the daemon time to look at what was saved. */
export async function daemonCatchesUp(session: TestSession) {
  // The daemon may answer the first call before it has read the news of a file.
  await session.call('session.detail');
  await session.call('session.detail');
}

/** Makes a change between two of the agent's tools, and not in the same tick of the files' clock. */
export async function betweenTools(world: World, session: TestSession, change: () => unknown) {
  const fileClock = () => statSync(world.write('clock', 'tick', { root: world.home })).ctimeMs;
  const now = Date.now();
  do await daemonCatchesUp(session);
  while (Math.floor(fileClock()) <= now);
  await change();
  await daemonCatchesUp(session);
}

/** A command that keeps running until `work`, which begins once it has started, is done. */
export function commandDuring(world: World, work: () => unknown) {
  const pipe = join(world.home, `pipe-${crypto.randomUUID()}`);
  execFileSync('mkfifo', [pipe]);
  const serve = async () => {
    await using _writer = await open(pipe, 'w');
    await work();
  };
  return [meanwhile(() => void serve()), run(`cat ${pipe}`)];
}

/** A turn in which a command of the agent's changes the files as `change` does. */
export function turnThat(
  world: World,
  session: TestSession,
  prompt: string,
  change: () => unknown,
) {
  return turnOf(
    session,
    world.model.script(prompt, commandDuring(world, change), [say('Changed.')]),
  );
}
