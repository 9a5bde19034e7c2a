// What the screen shows of a conversation, beside what the model is sent.
import { globSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { prompts } from '../control/steps.ts';
import { TestSession } from '../session.ts';
import type { World } from '../world.ts';

/** The person's messages on screen, oldest first. */
export async function messagesOf(session: TestSession) {
  return (await session.rows()).filter((row) => row.kind === 'user');
}

export async function textsOf(session: TestSession) {
  return (await messagesOf(session)).map(({ text }) => text);
}

/** Sends a message, and gives all the prompts that the model got with it. */
export async function promptsAfter(world: World, session: TestSession, text: string) {
  const { session: summary } = await session.turn(text);
  expect(summary.problem).toBeUndefined();
  return prompts(world);
}

export async function rewindTo(session: TestSession, text: string) {
  const { id } = (await messagesOf(session)).findLast((row) => row.text === text);
  await session.call('rewind.apply', { rowId: id });
}

/** Without a row, it forks the whole conversation. */
export async function forkOf(world: World, session: TestSession, rowId?: string) {
  const fork = await session.call('session.fork', { rowId, operationId: crypto.randomUUID() });
  return new TestSession(world, fork.sessionId);
}

/** The transcript that a session's engine writes now. */
export async function fileOf(world: World, session: TestSession) {
  const { engineSessionId } = (await session.call('session.detail')).session;
  const pattern = `.{codex/sessions,claude/projects}/**/*${engineSessionId}.jsonl`;
  const [path] = globSync(pattern, { cwd: world.home });
  return join(world.home, path);
}
