import { describe, expect } from 'vitest';
import { gate, run, say, startModel } from '../../scripted/model.ts';
import { prompts } from '../control/steps.ts';
import { HAS_PROC, treeOf } from '../crash/processes.ts';
import { ENGINES, test } from '../world.ts';
import {
  CHATGPT_TOKEN,
  credentialFor,
  reportCodexLimit,
  signInToClaude,
  standInForOpenAi,
} from './services.ts';

describe.for(ENGINES)('%s', (engine) => {
  test('two accounts run at once, each with its own key, and a session moves with its history', async ({
    world,
  }) => {
    await standInForOpenAi(world);
    await world.start();
    for (const name of ['work', 'home'])
      await world.cli('accounts', 'add', name, '--engine', engine, '--key', {
        stdin: `sk-secret-${name}\r\n`,
      });
    await world.cli('accounts', 'default', 'work');
    const [, work, home] = (await world.cli('accounts', '--json')).json.filter(
      (account) => account.engine === engine,
    );
    const [first, second, held] = [
      await world.session(engine),
      await world.session(engine, { accountId: home.accountId }),
      gate(),
    ];
    await first.send(world.model.script('First', [held, say('Done.')]));
    await held.reached;
    await second.turn('Second');
    const shown = JSON.stringify([
      work,
      await first.call('session.detail'),
      world.log,
      HAS_PROC && treeOf(world.daemon.pid),
    ]);
    held.open();
    await first.rest();
    expect([credentialFor(world, 'First'), credentialFor(world, 'Second')]).toEqual([
      'sk-secret-work',
      'sk-secret-home',
    ]);
    expect(shown).not.toContain('sk-secret');

    await world.cli('move', first.sessionId, 'home');
    await first.turn('Moved');
    expect([credentialFor(world, 'Moved'), prompts(world)]).toEqual([
      'sk-secret-home',
      ['First', 'Moved'],
    ]);
    expect(
      (await world.call('usage.get', { by: 'account', days: 2 })).rows.map(({ name, input }) => [
        name.split(': ')[1],
        input,
      ]),
    ).toEqual([
      ['home', 24_000],
      ['work', 12_000],
    ]);

    await world.cli('accounts', 'remove', 'home');
    expect((await first.turn('Orphan')).session.problem?.message).toContain('account was removed');
    await first.call('session.move', { accountId: engine });
    await first.call('session.retry');
    await first.rest();
    expect([credentialFor(world, 'Orphan'), prompts(world)]).toEqual([
      'scripted',
      ['First', 'Moved', 'Orphan'],
    ]);
  });

  test('a provider is tested, and then gets the session, with its own key and model', async ({
    world,
  }) => {
    const provider = await startModel();
    world.onClose(provider.close);
    await world.start();
    const wanted = { engine, kind: 'provider', key: 'sk-local', model: 'local-1' };
    const good = await world.call('account.add', {
      ...wanted,
      name: 'Local',
      baseUrl: provider.url + (engine === 'codex' ? '/v1/' : '/'),
    });
    await world.call('account.add', { ...wanted, name: 'Wrong', baseUrl: `${provider.url}/nope` });
    expect((await world.cli('accounts', 'test', 'Local')).stdout).toContain('It answered');
    expect((await world.cli('accounts', 'test', 'Wrong')).stderr).toContain('answered 404');

    const session = await world.session(engine, { accountId: good.accountId });
    await session.turn(provider.script('Local', [run('pwd')], [say('Ran.')]));
    expect([
      provider.requests.at(-1).model,
      credentialFor({ model: provider }, 'Local'),
      world.model.requests,
    ]).toEqual(['local-1', 'sk-local', []]);
    expect(await world.call('engine.status', { engine, accountId: good.accountId })).toMatchObject({
      payer: 'a model provider',
    });
    await session.call('session.move', { accountId: engine });
    await session.turn('Back');
    expect([world.model.requests.at(-1).model === 'local-1', credentialFor(world, 'Back')]).toEqual(
      [false, 'scripted'],
    );
  });
});

test('Codex signs in with a device code, and reports its limits', async ({ world }) => {
  await standInForOpenAi(world);
  await world.start();
  const { accountId } = await world.call('account.add', {
    engine: 'codex',
    kind: 'sign-in',
    name: 'Plus',
  });
  const status = () => world.call('engine.status', { engine: 'codex', accountId });
  expect(await status()).toMatchObject({ state: 'signed-out' });
  expect((await world.cli('accounts', 'login', 'Plus', '--code')).stdout).toContain(
    'and enter ABCD-1234',
  );
  await expect
    .poll(status)
    .toMatchObject({ state: 'ready', payer: 'ChatGPT plus, someone@example.com' });

  reportCodexLimit(world, 42, 4e12);
  await (await world.session('codex', { accountId })).turn('Hello');
  expect(credentialFor(world, 'Hello')).toBe(CHATGPT_TOKEN);
  expect(
    (await world.call('account.list', {})).accounts.slice(0, 2).map(({ limits }) => limits),
  ).toEqual([[], [{ name: '5 hours', usedPercent: 42, resetsAt: 4e12 }]]);
});

test('Claude: a subscription wins over a key in the environment, and a session moves between folders', async ({
  world,
}) => {
  signInToClaude(world, world.env.CLAUDE_CONFIG_DIR, 'own-token');
  signInToClaude(world, `${world.home}/other`, 'other-token');
  const unified = {
    status: 'allowed_warning',
    reset: '4000000000',
    'representative-claim': 'five_hour',
    '5h-utilization': '0.91',
    '5h-reset': '4000000000',
    '5h-surpassed-threshold': '0.9',
  };
  for (const [name, value] of Object.entries(unified))
    world.model.headers[`anthropic-ratelimit-unified-${name}`] = value;
  const session = await world.session('claude');
  await session.turn('First');
  expect(credentialFor(world, 'First')).toBe('own-token');
  expect(await world.call('engine.status', { engine: 'claude' })).toMatchObject({
    payer: expect.stringMatching(/max/i),
  });
  expect((await world.cli('accounts')).stdout).toContain('5 hours: 91% used');

  await world.cli('accounts', 'add', 'other', '--engine', 'claude', '--folder', '../other');
  expect((await world.cli('accounts', 'login', 'other')).stdout).toMatch(
    /CLAUDE_CONFIG_DIR=.*other .*claude auth login/,
  );
  await world.cli('move', session.sessionId, 'other');
  await session.turn('Moved');
  expect([credentialFor(world, 'Moved'), prompts(world), (await session.rows()).length]).toEqual([
    'other-token',
    ['First', 'Moved'],
    4,
  ]);
});

test('doctor says what is well, and how to fix what is not', async ({ world }) => {
  world.env.REINS_CLAUDE_BIN = '/nowhere';
  await world.cli('accounts', 'add', 'Plus', '--engine', 'codex');
  const { code, stdout } = await world.cli('doctor');
  expect(code).toBe(1);
  for (const line of [
    /^ok +Codex +codex-cli \d/m,
    /^FIX +Claude .*REINS_CLAUDE_BIN/m,
    /^FIX +Codex: Plus .*`reins accounts login \w+`/m,
    /^ok +Storage/m,
    /^- +Relay/m,
  ])
    expect(stdout).toMatch(line);
});
