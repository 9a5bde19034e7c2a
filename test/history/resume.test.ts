import { expect } from 'vitest';
import { credentialFor } from '../accounts/services.ts';
import { test } from '../world.ts';
import { continueAsPrinted } from './resume.ts';

test.for(['read-only', 'edit'])(
  'the printed command continues a Codex session that ran at %s',
  async (level, { world }) => {
    const session = await world.session('codex', { level });
    await session.turn('Hello');
    expect(await continueAsPrinted(world, session.sessionId, 'Again')).toBe('echo: Again');
    expect(world.model.requests.at(-1).prompts).toEqual(['Hello', 'Again']);
  },
);

test('the printed command continues a Codex session at its model provider', async ({ world }) => {
  await world.start();
  const provider = { baseUrl: `${world.model.url}/v1`, model: 'm', key: 'dummy-saved' };
  const wanted = { engine: 'codex', kind: 'provider', name: 'Local', ...provider } as const;
  const { accountId } = await world.call('account.add', wanted);
  const session = await world.session('codex', { accountId });
  await session.turn('Hello');
  world.env.PROVIDER_API_KEY = 'dummy-typed';
  expect(await continueAsPrinted(world, session.sessionId, 'Again')).toBe('echo: Again');
  expect(credentialFor(world, 'Again')).toBe('dummy-typed');
});
