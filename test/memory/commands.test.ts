import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { gate, run } from '../../scripted/model.ts';
import { slashCommand } from '../../src/protocol/slash-commands.ts';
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
