import { randomUUID } from 'node:crypto';
import { Option, type Command } from 'commander';
import { isAtRest } from '../../client/session-list.ts';
import { until } from '../../client/store.ts';
import type { Settings } from '../../protocol/engines.ts';
import { ReinsError } from '../../protocol/errors.ts';
import type { Session } from '../../protocol/sessions.ts';
import { daemon, folderOf, target } from '../connect.ts';
import { accountIdOf, parseOperationId, pick, sessionIdOf, wholeNumber } from '../ids.ts';
import { output, shortId } from '../output.ts';
import { printRows, type RowOptions } from '../rows.ts';
import { watching } from '../watch.ts';

interface NewOptions extends Partial<Settings> {
  engine?: string;
  cwd: string;
  trust?: boolean;
  worktree?: boolean;
  account?: string;
  op?: string;
}

export function addSessionCommands(program: Command): void {
  program.commandsGroup('Sessions:');

  withSettings(program.command('new'))
    .description('create a session and print its id')
    .option('--engine <engine>', 'codex or claude (default: the last one chosen)')
    .option('--cwd <folder>', "the project's folder", '.')
    .option('--trust', "load the project's own hooks, MCP servers and settings, from now on")
    .option('--account <account>', "its name or id (default: the project's)")
    .option('--worktree', 'work in a new git worktree, on a branch of its own')
    .option('--op <uuid>', 'the same id gives the same session', parseOperationId)
    .action(create);

  program
    .command('ls')
    .description('list sessions, newest first')
    .argument('[sessions...]', 'only these')
    .action(async (typed: string[]) => {
      const sessionIds = typed.length > 0 ? await Promise.all(typed.map(sessionIdOf)) : undefined;
      const { sessions } = await daemon().call('session.list', { sessionIds });
      output.table(sessions, cellsOf, 'No sessions yet. Start one with `reins new`.');
    });

  program
    .command('rows')
    .description("print a session's timeline, oldest first")
    .argument('<session>')
    .option('--last <n>', 'the newest n rows', wholeNumber(1e9), 100)
    .addOption(new Option('--all', 'every row').conflicts('last'))
    .option('--full', 'with output and diffs')
    .option('--follow', 'go on printing each row as it settles')
    .option('--subagent <row>', "that subagent's own timeline")
    .action(async (typed: string, { subagent, ...options }: RowOptions & { subagent?: string }) => {
      await printRows({ sessionId: await sessionIdOf(typed), subagent }, options);
    });

  withSettings(program.command('set'))
    .description("change a session's level, model or effort")
    .argument('<session>')
    .action(async (typed: string, settings: Partial<Settings>) => {
      const sessionId = await sessionIdOf(typed);
      const session = await daemon().call('session.configure', { sessionId, ...settings });
      const { level, model, effort } = session;
      output.print(session, `${level}, model ${model ?? 'default'}, effort ${effort ?? 'default'}`);
      const { levelInForce } = await daemon().call('session.detail', { sessionId });
      if (levelInForce) output.note(`The running turn may go on at ${levelInForce}.`);
    });

  program
    .command('stop')
    .description('end the run with its commands and subagents, and hold the queue')
    .argument('<session>')
    .option('--task <id>', 'end only this background task')
    .action(async (typed: string, { task }: { task?: string }) => {
      const sessionId = await sessionIdOf(typed);
      await (task === undefined ? stop(sessionId) : stopTask(sessionId, task));
    });

  program
    .command('tasks')
    .description("list a session's background commands and subagents")
    .argument('<session>')
    .action(async (typed: string) => {
      const { tasks } = await daemon().call('session.detail', {
        sessionId: await sessionIdOf(typed),
      });
      output.table(tasks, (task) => [task.taskId, task.description], 'No background tasks.');
    });
}

function withSettings(command: Command): Command {
  const levels = ['read-only', 'edit', 'auto', 'never-ask'];
  return command
    .addOption(new Option('--level <level>', 'what the agent may do unasked').choices(levels))
    .option('--model <model>', "the engine's name for a model")
    .option('--effort <effort>', "the engine's name for an effort, such as high");
}

async function create({
  trust,
  account,
  op = randomUUID(),
  ...options
}: NewOptions): Promise<void> {
  if (target.on !== undefined && options.cwd === '.')
    throw new ReinsError('invalid-params', 'With --on, give --cwd: a full path on that computer.');
  const cwd = folderOf(options.cwd);
  const engine = options.engine ?? (await daemon().call('engine.list', {})).preferred;
  // Making a worktree can run the repository's hooks.
  if (trust && options.worktree) await daemon().call('project.trust', { cwd, trusted: true });
  const session = await daemon().call('session.create', {
    ...options,
    engine,
    cwd,
    accountId: account && (await accountIdOf(account, engine)),
    operationId: op,
  });
  if (trust) await daemon().call('project.trust', { cwd: session.cwd, trusted: true });
  output.print(session, session.sessionId);
  const { notLoaded } = await daemon().call('session.detail', { sessionId: session.sessionId });
  if (notLoaded.length > 0) output.note(`Not loaded without --trust: ${notLoaded.join(', ')}`);
}

async function stop(sessionId: string): Promise<void> {
  const asked = await daemon().call('session.stop', { sessionId });
  const { session } = await watching({ sessionId }, (view) =>
    until(view.detail, (detail) => detail?.session.status !== 'stopping' && detail),
  );
  const held = session.undelivered > 0 ? ' The queue is held: see `reins queue`.' : '';
  output.print(session, `${isAtRest(asked) ? 'Nothing was running.' : 'Stopped.'}${held}`);
}

async function stopTask(sessionId: string, typed: string): Promise<void> {
  const { tasks } = await daemon().call('session.detail', { sessionId });
  const task = pick(tasks, ({ taskId }) => taskId, typed, 'task');
  await daemon().call('task.stop', { sessionId, taskId: task.taskId });
  output.print(task, 'Stopped.');
}

function cellsOf({ sessionId, engine, status, inTerminal, cwd, title }: Session): string[] {
  const state = inTerminal && status === 'waiting' ? 'needs you, in a terminal' : status;
  return [shortId(sessionId), engine, state, cwd, title];
}
