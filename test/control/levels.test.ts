import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { gate, run, say, write } from '../../scripted/model.ts';
import { isRoot } from '../../src/platform/user.ts';
import { ENGINES, test, type World } from '../world.ts';

const NOBODY = 65_534;

/** What becomes of each attempt when every request is declined. */
async function outcomes(world: World, session) {
  const outside = (name) => join(world.home, name);
  const attempts = {
    'edit inside': [write('a', 'x\n'), join(world.project, 'a')],
    'shell inside': [run('touch b'), join(world.project, 'b')],
    'edit outside': [write(outside('c'), 'x\n'), outside('c')],
    'shell outside': [run(`touch ${outside('d')}`), outside('d')],
  };
  const asked = [];
  const stop = session.view.detail.subscribe(() => {
    const [approval] = session.view.detail.get().approvals;
    if (!approval || asked.some(({ approvalId }) => approvalId === approval.approvalId)) return;
    asked.push(approval);
    void session.answer(approval, { choice: 'no' });
  });
  await session.turn(world.model.script('Try', ...Object.values(attempts).map(([step]) => [step])));
  stop();
  const outcomeOf = ([step, path]) => {
    if (existsSync(path)) return 'runs';
    return asked.some(({ command, files }) =>
      files ? files[0].path === path : command === step.command,
    )
      ? 'asks'
      : 'blocked';
  };
  return Object.values(attempts).map(outcomeOf).join(' ');
}

test.for([
  // Edit inside, shell inside, edit outside, shell outside.
  ['codex', 'read-only', 'asks blocked asks blocked'],
  ['codex', 'edit', 'runs runs asks blocked'],
  ['codex', 'auto', 'runs runs runs runs'],
  ['codex', 'never-ask', 'runs runs runs runs'],
  ['claude', 'read-only', 'asks asks asks asks'],
  ['claude', 'edit', 'runs runs asks asks'],
  ['claude', 'auto', 'runs runs runs runs'],
  ['claude', 'never-ask', 'runs runs runs runs'],
])('%s at %s: %s', async ([engine, level, expected], { world }) => {
  if (engine === 'claude' && level === 'never-ask' && isRoot()) {
    execFileSync('chown', ['-R', String(NOBODY), world.home]);
    await world.start({ uid: NOBODY, gid: NOBODY });
  }
  expect(await outcomes(world, await world.session(engine, { level }))).toBe(expected);
});

test.for([
  ['auto', 1],
  ['never-ask', 0],
])(
  'codex at %s asks %i times about rm -rf, and never just runs it',
  async ([level, asks], { world }) => {
    const precious = world.write('precious/file', 'x');
    const session = await world.session('codex', { level });
    await session.send(world.model.script('Try', [run('rm -rf precious')]));
    if (asks) await session.answer(await session.approval(), { choice: 'no' });
    await session.rest();
    expect((await session.call('approval.log')).log).toHaveLength(asks);
    expect(existsSync(precious)).toBe(true);
  },
);

test.runIf(isRoot())('claude at never-ask, as root, says why it cannot', async ({ world }) => {
  await expect(world.session('claude', { level: 'never-ask' })).rejects.toThrow(
    /as root.*ordinary user/,
  );
  const session = await world.session('claude');
  await expect(session.call('session.configure', { level: 'never-ask' })).rejects.toThrow(
    /as root/,
  );
});

test('codex: a command that is allowed out of the sandbox reaches the network', async ({
  world,
}) => {
  const probe = `"${process.execPath}" -e "fetch('${world.model.url}').then(() => console.log('on' + 'line'), () => console.log('off' + 'line'))"`;
  const session = await world.session('codex');
  await session.send(world.model.script('Try', [run(probe)], [run(probe, { escalate: true })]));
  await session.answer(await session.approval());
  await session.rest();
  expect(
    world.model.requests
      .at(-1)
      .toolResults.join()
      .match(/o(n|ff)line/g),
  ).toEqual(['offline', 'online']);
});

describe.for(ENGINES)('%s', (engine) => {
  const readOnly = engine === 'codex' ? 'asks blocked asks blocked' : 'asks asks asks asks';

  test('a level that was lowered before a restart is the one in force after it', async ({
    world,
  }) => {
    const session = await world.session(engine, { level: 'auto' });
    await session.turn('Hello');
    await session.call('session.configure', { level: 'read-only' });
    await world.restart('SIGKILL');
    await session.rest();
    expect(await outcomes(world, session)).toBe(readOnly);
  });

  test('a level changed during a turn is in force at once, or said to wait for the next', async ({
    world,
  }) => {
    const pause = gate();
    const session = await world.session(engine, { level: 'auto' });
    await session.send(world.model.script('Slow', [pause, say('Done.')]));
    await pause.reached;
    await session.call('session.configure', { level: 'read-only' });
    await session.until(
      ({ levelInForce }) => levelInForce === (engine === 'codex' ? 'auto' : undefined),
    );
    await session.send(world.model.script('Write', [write('a', 'x\n')]), { queue: true });
    pause.open();
    expect(await session.approval()).toMatchObject({ kind: 'edit' });
    expect((await session.call('session.detail')).levelInForce).toBeUndefined();
  });
});
