import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import {
  ask,
  askLater,
  call,
  edit,
  mcp,
  plan,
  read,
  say,
  subagent,
  write,
} from '../../scripted/model.ts';
import { TestSession } from '../session.ts';
import { ENGINES, test } from '../world.ts';
import { askedCommand, prompts } from './steps.ts';

describe.for(ENGINES)('%s', (engine) => {
  test('a command runs only once it is allowed, and the answer outlasts a restart', async ({
    world,
  }) => {
    const command = askedCommand(world);
    const session = await world.session(engine);
    await session.send(world.model.script('Go', [command.step]));
    const approval = await session.approval();
    expect(approval).toMatchObject({
      kind: 'command',
      command: command.command,
      cwd: world.project,
    });
    expect((await session.call('session.detail')).session.status).toBe('waiting');
    await expect(session.answer({ ...approval, digest: 'another' })).rejects.toThrow(
      /not the request that was shown/,
    );
    expect(command.ran()).toBe(false);

    await session.answer(approval);
    await session.rest();
    await world.restart();
    const decision = { choice: 'once', by: 'the command line' };
    expect(command.ran()).toBe(true);
    expect((await session.rows())[1]).toMatchObject({
      id: approval.rowId,
      status: 'done',
      decision,
    });
    expect((await session.call('approval.log')).log).toMatchObject([{ approval, decision }]);
  });

  test('no, with a reason, runs nothing and tells the model why', async ({ world }) => {
    const command = askedCommand(world);
    const session = await world.session(engine);
    await session.send(world.model.script('Go', [command.step], [say('Understood.')]));
    await session.answer(await session.approval(), { choice: 'no', reason: 'Use the other door' });
    await session.rest();
    expect(command.ran()).toBe(false);
    expect((await session.rows())[1]).toMatchObject({
      status: 'declined',
      decision: { reason: 'Use the other door' },
    });
    expect(JSON.stringify(world.model.requests[1].body)).toContain('Use the other door');
  });

  test('always saves exactly the rule shown, across restarts, until it is revoked', async ({
    world,
  }) => {
    const [command, other] = [askedCommand(world), askedCommand(world, 'outside-too')];
    const session = await world.session(engine);
    await session.send(world.model.script('Go', [command.step]));
    const approval = await session.approval();
    await session.answer(approval, { choice: 'always' });
    await session.rest();
    await world.restart();
    const { rules } = await world.call('rule.list', {});
    expect(rules).toMatchObject([{ cwd: world.project, rule: approval.rule }]);

    await session.send(world.model.script('Again', [command.step], [other.step], [command.step]));
    const second = await session.approval();
    expect(second.command).toBe(other.command);
    await world.call('rule.revoke', { ruleId: rules[0].ruleId });
    await session.answer(second);
    const third = await session.until(({ approvals }) =>
      approvals.find(({ approvalId }) => approvalId !== second.approvalId),
    );
    expect(third.command).toBe(command.command);
    expect((await session.call('approval.log')).log.map(({ decision }) => decision.by)).toContain(
      'rule',
    );
  });

  test('an edit outside the project shows its real diff, marked', async ({ world }) => {
    const path = world.write('notes.txt', 'one\ntwo\nthree\n', { root: world.home });
    const session = await world.session(engine);
    await session.send(world.model.script('Go', [read(path)], [edit(path, 'two', '2')]));
    if (engine === 'claude') await session.answer(await session.approval());
    const approval = await session.until(({ approvals }) => approvals.find(({ diff }) => diff));
    expect(approval).toMatchObject({
      kind: 'edit',
      outside: [path],
      diff: expect.stringContaining('\n one\n-two\n+2\n three\n'),
    });
    await session.answer(approval);
    await session.rest();
    expect(readFileSync(path, 'utf8')).toBe('one\n2\nthree\n');
  });

  test('three open approvals show on two clients, and the first answer wins', async ({ world }) => {
    const commands = ['a', 'b', 'c'].map((name) => askedCommand(world, name));
    const children = commands.map(({ step }, index) =>
      subagent(world.model.script(`Help ${index}`, [step]), { background: true }),
    );
    const session = await world.session(engine);
    await session.send(world.model.script('Go', ...children.map((child) => [child])));
    const three = ({ approvals }) => approvals.length === 3 && approvals;
    const open = await session.until(three);
    const [one, two] = [1, 2].map(
      () => new TestSession({ client: world.connect() }, session.sessionId),
    );
    expect([await one.until(three), await two.until(three)]).toEqual([open, open]);

    await one.answer(open[0], { choice: 'no' });
    await expect(two.answer(open[0])).rejects.toThrow(/already declined/);
    await two.until(({ approvals }) => approvals.length === 2);
    await Promise.all([one.answer(open[1]), two.answer(open[2])]);
    await session.rest();
    expect(commands.map(({ ran }) => ran())).toEqual(
      commands.map(({ command }) => command !== open[0].command),
    );
  });

  test.for(['Stop', 'a crash'])(
    'after %s a card has expired, and a late yes allows nothing',
    async (how, { world }) => {
      const command = askedCommand(world);
      const session = await world.session(engine);
      await session.send(world.model.script('Go', [command.step]));
      const approval = await session.approval();
      await (how === 'Stop' ? session.call('session.stop') : world.restart('SIGKILL'));
      expect((await session.rest()).approvals).toEqual([]);
      await expect(session.answer(approval)).rejects.toThrow(/expired/);
      expect(command.ran()).toBe(false);
      expect((await session.story())[1]).toBe(`command (interrupted): ${command.command}`);
    },
  );

  test("an MCP tool is asked about, and its server's own question is answered", async ({
    world,
  }) => {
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
    const session = await world.session(engine);
    await session.send(world.model.script('Go', [mcp('sample', 'confirm')]));
    const tool = await session.approval();
    expect(tool).toMatchObject({
      kind: 'tool',
      name: 'sample.confirm',
      rule: 'Use the tool sample.confirm',
    });
    await session.answer(tool);
    const question = await session.until(({ approvals }) =>
      approvals.find(({ kind }) => kind === 'question'),
    );
    await session.answer(question, { choice: 'once', answers: [['Gladly']] });
    await session.rest();
    const rows = await session.rows();
    expect(rows.find(({ name }) => name === 'sample.confirm')).toMatchObject({
      decision: { choice: 'once' },
      output: expect.stringContaining('"note":"Gladly"'),
    });
    expect(rows.find(({ kind }) => kind === 'question')).toMatchObject({
      status: 'done',
      answers: [['Gladly']],
    });
  });

  test('a plan is asked about, sent back, accepted and then carried out', async ({ world }) => {
    const work = [write('built.txt', 'yes\n')];
    const colour = ask({ question: 'Colour?', options: ['Red', 'Blue'] });
    const session = await world.session(engine, {
      level: engine === 'claude' ? 'read-only' : 'edit',
    });
    // Claude plans within one turn. For Codex each answer to a plan is the next message.
    world.model.script(
      'Design it',
      [colour],
      [plan('1. First try')],
      [plan('1. Second try')],
      work,
    );
    if (engine === 'codex') world.model.script('Think again', [plan('1. Second try')]);
    world.model.script('Implement the plan.', work);
    await session.send(engine === 'codex' ? '/plan Design it' : 'Design it');

    const question = await session.approval();
    expect(question.questions).toMatchObject([
      { text: 'Colour?', options: [{ label: 'Red' }, { label: 'Blue' }] },
    ]);
    await expect(session.answer(question)).rejects.toThrow(/one answer for each question/);
    await session.answer(question, { choice: 'once', answers: [['Blue']] });
    const planWith = (words) =>
      session.until(({ approvals }) => approvals.find(({ text }) => text?.includes(words)));
    await session.answer(await planWith('First try'), { choice: 'no', reason: 'Think again' });
    expect(world.model.requests[1].toolResults.at(-1)).toContain('Blue');
    await session.answer(await planWith('Second try'));
    expect((await session.rest()).session.level).toBe('edit');

    await world.restart();
    expect(existsSync(join(world.project, 'built.txt'))).toBe(true);
    expect((await session.rows()).filter(({ decision }) => decision)).toMatchObject([
      { kind: 'question', status: 'done', answers: [['Blue']] },
      { kind: 'plan', decision: { choice: 'no', reason: 'Think again' } },
      { kind: 'plan', status: 'done', decision: { choice: 'once' } },
    ]);
  });
});

test('Codex: a question that does not block is answered later, once, by a message', async ({
  world,
}) => {
  const session = await world.session('codex');
  await session.turn(
    world.model.script(
      'Go',
      [askLater({ question: 'Tabs?', options: ['Yes', 'No'] })],
      [say('Going on.')],
    ),
  );
  await world.restart();
  const [, { id: rowId }] = await session.rows();
  const answer = (text) =>
    session.call('question.answer', { rowId, operationId: crypto.randomUUID(), answers: [[text]] });
  await answer('No');
  await expect(answer('Yes')).rejects.toThrow(/already answered/);
  await session.rest();
  expect(prompts(world).at(-1)).toBe('> Tabs?\n\nNo');
  expect((await session.rows())[1]).toMatchObject({ blocking: false, answers: [['No']] });
});

test('Codex: a request for wider access says what it is for', async ({ world }) => {
  appendFileSync(join(world.env.CODEX_HOME, 'config.toml'), 'request_permissions_tool = true\n');
  const session = await world.session('codex', { model: 'gpt-5.5' });
  const permissions = { network: { enabled: true } };
  await session.send(
    world.model.script('Go', [call('request_permissions', { reason: 'To fetch', permissions })]),
  );
  const approval = await session.approval();
  expect(approval).toMatchObject({
    kind: 'permission',
    access: ['Use the network'],
    reason: 'To fetch',
  });
  await session.answer(approval);
  await session.rest();
  expect(world.model.requests.at(-1).toolResults[0]).toContain('"enabled":true');
});

test('Claude: when it enters plan mode itself, the level on screen follows', async ({ world }) => {
  const session = await world.session('claude', { level: 'auto' });
  await session.send(world.model.script('Go', [call('EnterPlanMode')], [plan('1. Do it')]));
  const approval = await session.approval();
  expect((await session.call('session.detail')).session.level).toBe('read-only');
  await session.answer(approval);
  expect((await session.rest()).session.level).toBe('auto');
});

test('Claude: with its task tools switched on, their calls make one checklist', async ({
  world,
}) => {
  world.env.CLAUDE_CODE_ENABLE_TODO_TOOLS = '1';
  const session = await world.session('claude');
  const create = (subject) => [call('TaskCreate', { subject, description: subject })];
  await session.turn(
    world.model.script('Go', create('A'), create('B'), [
      call('TaskUpdate', { taskId: '2', status: 'completed' }),
    ]),
  );
  expect((await session.rows()).filter(({ items }) => items)).toMatchObject([
    {
      items: [
        { text: 'A', state: 'pending' },
        { text: 'B', state: 'done' },
      ],
    },
  ]);
});
