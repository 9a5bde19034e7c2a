import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { gate, say, subagent } from '../../scripted/model.ts';
import { ENGINES, test } from '../world.ts';
import {
  askedCommand,
  eventually,
  heldCommand,
  idleProcesses,
  processCount,
  prompts,
} from './steps.ts';

describe.for(ENGINES)('%s', (engine) => {
  const nothingRuns = (world) =>
    eventually(async () => (await processCount(world)) === idleProcesses(engine));

  test('Stop keeps the text so far, and the session goes on afterwards', async ({ world }) => {
    const session = await world.session(engine);
    await session.send(world.model.script('Talk', [say(['So far', gate(), ' and no further'])]));
    await session.row(({ text }) => text === 'So far');
    expect((await session.call('session.stop')).status).toBe('stopping');
    await session.turn('Next');
    expect(await session.story()).toEqual([
      'user: Talk',
      'assistant (interrupted): So far',
      'notice: stopped',
      'user: Next',
      'assistant: echo: Next',
    ]);
  });

  test('a Stop that comes late leaves a later run alone', async ({ world }) => {
    const session = await world.session(engine);
    const held = gate();
    await session.send('First');
    const { runId } = (await session.call('session.detail')).session;
    await session.rest();
    await session.send(world.model.script('Second', [held]));
    expect(await session.call('session.stop', { runId })).toMatchObject({ status: 'working' });
  });

  test('Stop ends commands and subagents, and holds the queue and an unread steer', async ({
    world,
  }) => {
    const [own, childs] = [heldCommand(world, 'own'), heldCommand(world, 'childs')];
    const session = await world.session(engine);
    const help = world.model.script('Help', [childs.step]);
    await session.send(
      world.model.script('Work', [subagent(help, { background: true })], [own.step]),
    );
    await Promise.all([own.begun(), childs.begun()]);
    await session.row(({ command }) => command === 'sh own.sh');
    const child = await session.row(({ kind }) => kind === 'subagent');
    await eventually(async () => (await session.rows(child.id)).length > 0);
    await session.send('Steer');
    await session.send('Queued', { queue: true });
    await session.call('session.stop');

    const { outbox, tasks } = await session.rest();
    expect(outbox).toMatchObject([
      { text: 'Steer', state: 'stored', held: true },
      { text: 'Queued', state: 'stored', held: true },
    ]);
    expect(tasks).toEqual([]);
    expect(await session.story()).toEqual([
      'user: Work',
      'subagent (interrupted)',
      'command (interrupted): sh own.sh',
      'notice: stopped',
    ]);
    expect(await session.story(child.id)).toEqual(['command (interrupted): sh childs.sh']);
    await nothingRuns(world);

    await world.restart();
    expect((await session.rest()).outbox).toHaveLength(2);
    await session.call('outbox.resume');
    await session.rest();
    expect(prompts(world)).toEqual(['Work', 'Steer', 'Queued']);
  });

  test.for(['stored', 'dispatched'])(
    'Stop while a message is only %s leaves it run once or held',
    async (moment, { world }) => {
      const session = await world.session(engine);
      const pause = gate();
      await session.send(world.model.script('Work', [pause, say('Finished.')]));
      await session.until(({ outbox }) => outbox[0]?.state === moment);
      await session.call('session.stop');
      await session.rest();
      pause.open();
      await session.call('outbox.resume');
      await session.turn('Next');
      expect(
        prompts(world)
          .join('\n')
          .match(/Work|Next/g),
      ).toEqual(['Work', 'Next']);
    },
  );

  test('background work keeps the run going, is listed, and ends it when it ends', async ({
    world,
  }) => {
    const command = heldCommand(world, 'slow', { background: true });
    const session = await world.session(engine);
    await session.send(
      world.model.script('Start', [command.step], [say('Started.')], [say('It ended.')]),
    );
    await session.row(({ text, status }) => text === 'Started.' && status === 'done');
    const during = await session.until((detail) => detail.tasks.length > 0 && detail);
    expect(during).toMatchObject({
      session: { status: 'working' },
      tasks: [{ description: 'sh slow.sh' }],
    });
    command.release();
    await session.rest();

    const [, row, ...answers] = await session.rows();
    expect(row).toMatchObject({ status: 'done', output: expect.stringContaining('ended\n') });
    // Only Claude starts a turn of its own about it.
    expect(answers.map(({ text }) => text)).toEqual(
      engine === 'claude' ? ['Started.', 'It ended.'] : ['Started.'],
    );
  });

  test('one background task can be stopped while another, and a new turn, go on', async ({
    world,
  }) => {
    const [first, second] = ['first', 'second'].map((name) =>
      heldCommand(world, name, { background: true }),
    );
    const session = await world.session(engine);
    await session.send(world.model.script('Start', [first.step], [second.step], [say('Started.')]));
    await session.send('Meanwhile', { queue: true });
    await session.row(({ text, status }) => text === 'echo: Meanwhile' && status === 'done');
    const { taskId } = await session.until(({ tasks }) => tasks.length === 2 && tasks[0]);
    await session.call('task.stop', { taskId });
    await session.until(({ tasks }) => tasks.length === 1);
    second.release();
    await session.rest();
    expect((await session.story()).slice(1, 3)).toEqual([
      'command (interrupted): sh first.sh',
      'command: sh second.sh',
    ]);
    await nothingRuns(world);
  });

  test("a running command's output shows before it ends", async ({ world }) => {
    world.write('tick.sh', 'while :; do echo tick; sleep 0.1; done');
    const command = heldCommand(world);
    const session = await world.session(engine);
    await session.send(world.model.script('Tick', [{ ...command.step, command: 'sh tick.sh' }]));
    const { id } = await session.row(
      ({ status, body }) => status === 'running' && body?.output > 0,
    );
    expect((await session.call('timeline.body', { rowId: id, part: 'output' })).text).toMatch(
      /^tick\n/,
    );
  });

  test('a subagent is one row, with a timeline of its own', async ({ world }) => {
    const session = await world.session(engine);
    const child = world.model.script('Help', [say('Child here.')]);
    await session.turn(world.model.script('Delegate', [subagent(child)], [say('Parent here.')]));
    await world.restart();
    await session.turn('Next');
    const rows = await session.rows();
    expect((await session.story()).slice(0, 3)).toEqual([
      'user: Delegate',
      'subagent',
      'assistant: Parent here.',
    ]);
    expect(rows[1].output).toBe('Child here.');
    expect(await session.story(rows[1].id)).toEqual(['assistant: Child here.']);
  });

  test('a subagent that outlives the turn keeps the run going, and its approval shows in the parent', async ({
    world,
  }) => {
    const [pause, command] = [gate(), askedCommand(world)];
    const session = await world.session(engine);
    const child = world.model.script('Help', [pause, command.step], [say('Child done.')]);
    await session.send(
      world.model.script(
        'Delegate',
        [subagent(child, { background: true })],
        [say('Parent done.')],
      ),
    );
    await session.row(({ text, status }) => text === 'Parent done.' && status === 'done');
    await session.until(({ tasks }) => tasks.length === 1);
    expect((await session.story())[1]).toBe('subagent (running)');
    pause.open();

    const approval = await session.approval();
    const [, row] = await session.rows();
    expect(approval).toMatchObject({ command: command.command, askedBy: row.title });
    await session.answer(approval);
    await session.rest();
    expect(command.ran()).toBe(true);
    expect((await session.story())[1]).toBe('subagent');
    expect((await session.rows(row.id))[0]).toMatchObject({
      status: 'done',
      decision: { choice: 'once' },
    });
  });

  test('a subagent can be stopped by itself', async ({ world }) => {
    const session = await world.session(engine);
    const child = world.model.script('Help', [gate()]);
    await session.send(
      world.model.script(
        'Delegate',
        [subagent(child, { background: true })],
        [say('Parent done.')],
      ),
    );
    await session.row(({ text, status }) => text === 'Parent done.' && status === 'done');
    await session.call('task.stop', {
      taskId: (await session.until(({ tasks }) => tasks[0])).taskId,
    });
    await session.rest();
    expect((await session.story())[1]).toBe('subagent (interrupted)');
  });

  test('25 sessions with an MCP server leave no process behind', async ({ world }) => {
    const server = {
      command: process.execPath,
      args: [join(import.meta.dirname, '../../scripted/mcp-server.ts')],
    };
    world.write('.claude.json', JSON.stringify({ mcpServers: { sample: server } }), {
      root: world.env.CLAUDE_CONFIG_DIR,
    });
    appendFileSync(
      join(world.env.CODEX_HOME, 'config.toml'),
      `[mcp_servers.sample]\ncommand = ${JSON.stringify(server.command)}\nargs = ${JSON.stringify(server.args)}\n`,
    );
    await world.start();
    for (let round = 0; round < 5; round++) {
      const turns = Array.from({ length: 5 }, async () =>
        (await world.session(engine)).turn('Hello'),
      );
      expect((await Promise.all(turns)).map(({ session }) => session.status)).toEqual(
        Array(5).fill('idle'),
      );
    }
    await nothingRuns(world);
  }, 120_000);
});
