import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { gate, run } from '../../scripted/model.ts';
import { partialCommand, slashCommand } from '../../src/protocol/slash-commands.ts';
import { prompts } from '../control/steps.ts';
import { ENGINES, test } from '../world.ts';
import { fileOf } from './prompts.ts';

test('a path or a comment is no command', () => {
  const commands = ['/compact', ' /plan a/b', '/team:déploy\nnow', '/c++ main', '/apps/web:deploy'];
  const messages = ['/tmp/x fails', '/a/b.ts:12', '// why', '/* why */', '/ 2', 'see /clear'];
  expect(commands.map((text) => slashCommand(text)?.name)).toEqual([
    'compact',
    'plan',
    'team:déploy',
    'c++',
    'apps/web:deploy',
  ]);
  expect(messages.filter(slashCommand)).toEqual([]);
});

test('the name of a command may start with a sign, as the name of its file may', () => {
  const commands = ['/+1', '/@team review', '/-x', '/?'];
  expect(commands.filter(slashCommand)).toEqual(commands);
});

test('a command is being typed until its name has ended', () => {
  const name = '/apps/web:déploy';
  const starts = Array.from(name, (_, index) => name.slice(0, index + 1));
  expect(starts.map(partialCommand)).toEqual(starts);
  expect(['', 'a', '/plan ', '/plan @a', 'see /c'].filter(partialCommand)).toEqual([]);
});

test.for(ENGINES)(
  '%s: a steer that starts with a path needs proof, and keeps its place',
  async (engine, { world }) => {
    const session = await world.session(engine);
    const working = gate();
    await session.send(world.model.script('Work', [working, run('pwd')]));
    await working.reached;
    const path = await fileOf(world, session);
    const { operationId } = await session.send('/tmp/x fails');
    await session.send('And this');
    await session.until(({ outbox }) => outbox[0]?.state === 'dispatched');
    working.open();
    await session.row(({ id }) => id === operationId);
    const proof = new RegExp(`(uuid|client_id)":"${operationId}`);
    expect(proof.test(readFileSync(path, 'utf8'))).toBe(true);
    await session.rest();
    expect(prompts(world)).toEqual(['Work', '/tmp/x fails', 'And this']);
  },
);
