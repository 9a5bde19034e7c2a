import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Transcript } from '../../scripted/transcripts.ts';
import { SessionList } from '../../src/client/session-list.ts';
import { until } from '../../src/client/store.ts';
import { claudeBinary, codexBinary } from '../../src/platform/engine-binaries.ts';
import { TestSession } from '../session.ts';
import type { World } from '../world.ts';

/** Runs one turn with the engine's own command, as a person at a terminal would. */
export function inTerminal(world: World, engine: string, prompt: string, resume?: string) {
  const [program, ...args] =
    engine === 'codex'
      ? [
          codexBinary(),
          'exec',
          '--skip-git-repo-check',
          ...(resume ? ['resume', resume] : ['--sandbox=danger-full-access']),
          prompt,
        ]
      : [
          claudeBinary(),
          '--allowedTools=Bash',
          ...(resume ? ['--resume', resume] : []),
          '--print',
          prompt,
        ];
  const child = spawn(program, args, { cwd: world.project, env: world.env, stdio: 'ignore' });
  return { child, exited: once(child, 'exit').then(([code]) => code) };
}

export function transcript(world: World, engine: string, cwd = world.project) {
  return new Transcript({ engine, env: world.env, cwd });
}

/** Opens a session that is on disk, starting the daemon if need be. */
export async function opened(world: World, { id }: { id: string }) {
  if (!world.daemon) await world.start();
  const session = new TestSession(world, id);
  await until(session.view.detail, Boolean);
  return session;
}

/** Opens the first session that the list comes to hold. */
export async function firstListed(world: World) {
  const { sessionId } = await until(new SessionList(world.client), (sessions) => sessions?.[0]);
  return opened(world, { id: sessionId });
}

export async function indexed(world: World) {
  while ((await world.call('history.indexing', {})).sessionsLeft > 0);
}
