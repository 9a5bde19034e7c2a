import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { TestSession } from '../session.ts';
import { ENGINES, test, type World } from '../world.ts';
import { forkOf, textsOf } from './prompts.ts';

async function sessionWithFile(world: World, engine: string) {
  const session = await world.session(engine);
  const file = world.write('report.csv', 'a,b\n');
  await world.cli('send', session.sessionId, 'Read it', '--file', file, '--wait');
  const [text] = await textsOf(session);
  return { session, path: text.split('Attached: ')[1] };
}

test.for(ENGINES)('%s: an attachment stays until its last fork goes', async (engine, { world }) => {
  const { session, path } = await sessionWithFile(world, engine);
  const fork = await forkOf(world, session);
  // Nobody opens this one, so none of its rows has been read.
  const { sessionId } = await fork.call('session.fork', { operationId: crypto.randomUUID() });
  await session.call('session.delete');
  await fork.call('session.delete');
  await (await world.session(engine, { cwd: world.home })).call('session.delete');
  expect(existsSync(path)).toBe(true);

  await world.call('session.delete', { sessionId });
  expect(readdirSync(join(path, '../../..'))).toEqual([]);
});

test('an attachment stays for the agent that took over', async ({ world }) => {
  const { session, path } = await sessionWithFile(world, 'codex');
  const wanted = { engine: 'claude', operationId: crypto.randomUUID() };
  const next = new TestSession(world, (await session.call('session.handOff', wanted)).sessionId);
  await session.call('session.delete');
  expect(existsSync(path)).toBe(true);
  await next.call('session.delete');
  expect(existsSync(path)).toBe(false);
});

test('an attachment stays for a fork of the agent that took over', async ({ world }) => {
  const { session, path } = await sessionWithFile(world, 'codex');
  const wanted = { engine: 'claude', operationId: crypto.randomUUID() };
  const next = new TestSession(world, (await session.call('session.handOff', wanted)).sessionId);
  await next.rest();
  const fork = await forkOf(world, next);
  await next.call('session.delete');
  await session.call('session.delete');
  expect(existsSync(path)).toBe(true);
  await fork.call('session.delete');
  expect(existsSync(path)).toBe(false);
});
