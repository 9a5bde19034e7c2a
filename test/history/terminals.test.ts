import { existsSync, globSync, rmSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { gate, run, say, subagent, think } from '../../scripted/model.ts';
import { treeOf } from '../crash/processes.ts';
import { ENGINES, test } from '../world.ts';
import { firstListed, indexed, inTerminal, opened, transcript } from './terminal.ts';

const lastRequest = (world) => JSON.stringify(world.model.requests.at(-1));

describe.for(ENGINES)('%s', (engine) => {
  test.override({ options: { codexModel: 'gpt-5.5' } });

  test('a long conversation says that it is loading, until the engine has it', async ({
    world,
  }) => {
    const file = transcript(world, engine).add(
      { kind: 'user', text: 'Print it all' },
      ...Array.from({ length: 11 }, () => ({
        kind: 'command',
        command: 'cat log',
        output: 'line '.repeat(200_000),
      })),
      { kind: 'assistant', text: 'Printed.' },
    );
    const session = await opened(world, file);
    const pause = gate();
    const loading = session.until((detail) => detail.loading);
    await session.send(world.model.script('Go on', [say('Loaded.'), pause]));
    expect(await loading).toBeGreaterThan(11e6);
    await session.row((row) => row.text === 'Loaded.');
    expect((await session.call('session.detail')).loading).toBeUndefined();
  });

  test("a terminal's session shows live, keeps a message while busy, and goes back and forth", async ({
    world,
  }) => {
    await world.start();
    const pause = gate();
    const terminal = inTerminal(
      world,
      engine,
      world.model.script('Look around', [run('echo seen')], [pause, say('Looked.')]),
    );
    const session = await firstListed(world);
    await session.row((row) => row.kind === 'command' && row.status === 'done');
    const busy = await session.until((detail) => detail.elsewhere && detail);
    expect(busy.session).toMatchObject({
      engine,
      title: 'Look around',
      cwd: world.project,
      status: 'working',
    });

    await session.send('From Reins');
    const { session: blocked, outbox } = await session.until(
      (detail) => detail.session.problem && detail,
    );
    expect(blocked.problem).toMatchObject({
      code: 'conflict',
      message: expect.stringMatching(/open in a terminal/),
    });
    expect(outbox).toMatchObject([{ text: 'From Reins', state: 'stored', held: true }]);

    pause.open();
    expect(await terminal.exited).toBe(0);
    await session.until(({ elsewhere }) => !elsewhere);
    await session.call('outbox.resume');
    await session.rest();
    const { resumeCommand } = await session.call('session.handBack');
    expect(lastRequest(world)).toContain('Looked.');
    expect(resumeCommand).toMatch(new RegExp(`${engine} (--)?resume ${session.sessionId}$`));

    expect(await inTerminal(world, engine, 'Back again', session.sessionId).exited).toBe(0);
    expect(lastRequest(world)).toContain('echo: From Reins');
    await session.row((row) => row.kind === 'assistant' && row.text === 'echo: Back again');
    expect(await session.story()).toEqual([
      'user: Look around',
      'command: echo seen',
      'assistant: Looked.',
      'user: From Reins',
      'assistant: echo: From Reins',
      'user: Back again',
      'assistant: echo: Back again',
    ]);
    expect((await world.call('session.list', {})).sessions).toMatchObject([{ unread: true }]);
    expect(world.log).toBe('');
  });

  test.skipIf(process.platform !== 'linux')(
    'a terminal in mid-command is working, also to a new daemon, and idle once it is killed',
    async ({ world }) => {
      world.write('endless', '');
      const terminal = inTerminal(
        world,
        engine,
        world.model.script('Wait', [run('tail -f endless')]),
      );
      await world.start();
      const session = await firstListed(world);
      await session.row((row) => row.kind === 'command' && row.status === 'running');
      await world.restart();
      expect((await world.call('session.list', {})).sessions).toMatchObject([
        { status: 'working' },
      ]);

      for (const { pid } of treeOf(terminal.child.pid)) process.kill(pid, 'SIGKILL');
      await session.row((row) => row.kind === 'command' && row.status === 'interrupted');
      await session.until((detail) => detail.session.status === 'idle');
    },
  );

  test('rows have the same ids read from disk as they had live', async ({ world }) => {
    const session = await world.session(engine);
    const {
      session: { engineSessionId: id },
    } = await session.turn(
      world.model.script('Work', [think('Hm.'), say('First.'), run('echo one')], [say('Done.')]),
    );
    const live = await session.rows();
    await world.stop();
    rmSync(world.env.REINS_HOME, { recursive: true });
    const read = await (await opened(world, { id })).rows();
    const shape = ({ id, kind, status, text, command, output }: Record<string, unknown>) => ({
      id,
      kind,
      status,
      text,
      command,
      output,
    });
    expect(read.map(shape)).toEqual(live.map(shape));
    expect(read).toHaveLength(5);
  });

  test('a session whose folder is gone is readable, and says why it cannot go on', async ({
    world,
  }) => {
    const session = await opened(
      world,
      transcript(world, engine, join(world.home, 'gone')).turn('Hello', 'Hi.'),
    );
    expect((await session.call('session.detail')).cannotResume).toMatch(
      /folder .*gone does not exist/,
    );
    expect((await session.turn('More')).outbox).toMatchObject([{ text: 'More', held: true }]);
    expect(await session.story()).toEqual(['user: Hello', 'assistant: Hi.']);
  });

  test('a long session goes on in Reins before its start has been read', async ({ world }) => {
    const session = await opened(world, transcript(world, engine).fill(1000));
    await session.turn('More');
    const story = await session.story();
    expect(story).toHaveLength(1002);
    expect([story[0], story.at(-1)]).toEqual([
      expect.stringMatching(/^user: Task 1:/),
      'assistant: echo: More',
    ]);
  });
});

test.for(ENGINES)(
  "%s: a terminal's subagent opens from its row, and is searched",
  async (engine, { world }) => {
    const script = world.model.script(
      'Delegate',
      [subagent(world.model.script('Count', [say('Forty-two sheep.')]))],
      [say('Counted.')],
    );
    expect(await inTerminal(world, engine, script).exited).toBe(0);
    await world.start();
    expect((await world.call('session.list', {})).sessions).toHaveLength(1);
    await indexed(world);
    const session = await firstListed(world);
    const child = await session.row((row) => row.kind === 'subagent');
    const { hits } = await world.call('history.search', { text: 'sheep', kind: 'assistant' });
    expect(hits).toMatchObject([{ subagent: child.id }]);
    expect(child.status).toBe('done');
    expect(await session.story(child.id)).toEqual(['assistant: Forty-two sheep.']);
  },
);

test('Claude: a session outlasts the sweep, and is put back only for a resume', async ({
  world,
}) => {
  const old = transcript(world, 'claude').turn('Long ago', 'Yes.');
  const longAgo = new Date(Date.now() - 40 * 86_400_000);
  utimesSync(old.path, longAgo, longAgo);
  const session = await world.session('claude');
  const {
    session: { engineSessionId },
  } = await session.turn(world.model.script('Print', [run('seq 1 20000')], [say('Printed.')]));
  await indexed(world);
  const projects = join(world.env.CLAUDE_CONFIG_DIR, 'projects');
  const files = () =>
    globSync(`*/${engineSessionId}{.jsonl,/*/*}`, { cwd: projects }).map((name) =>
      join(projects, name),
    );
  const before = files();
  expect(before.length).toBeGreaterThan(1);
  for (const file of before) utimesSync(file, longAgo, longAgo);
  rmSync(projects, { recursive: true });

  await world.restart();
  expect(await session.story()).toHaveLength(3);
  expect((await session.call('session.detail')).cannotResume).toBeUndefined();
  expect(existsSync(projects)).toBe(false);
  await session.turn('Again');
  expect(lastRequest(world)).toContain('Printed.');
  expect(files()).toEqual(before);
  for (const file of before)
    expect(statSync(file).mtimeMs).toBeGreaterThan(Date.now() - 86_400_000);

  const swept = await opened(world, old);
  expect(await swept.story()).toEqual(['user: Long ago', 'assistant: Yes.']);
  expect((await swept.call('session.detail')).cannotResume).toMatch(
    /transcript of this session is gone/,
  );
});
