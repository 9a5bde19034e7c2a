import { randomUUID } from 'node:crypto';
import { Option, type Command } from 'commander';
import { describeCost, describeLimit, resetOf, timeOf, totalOf } from '../../client/limits.ts';
import type { Account, UsageGroup, UsageSum } from '../../protocol/accounts.ts';
import { ReinsError } from '../../protocol/errors.ts';
import { daemon, folderOf } from '../connect.ts';
import { accountIdOf, parseOperationId, sessionIdOf, wholeNumber } from '../ids.ts';
import { output, shortId } from '../output.ts';
import { textOf } from '../text.ts';
import { doctor } from './doctor.ts';

interface AddOptions {
  engine: string;
  key?: boolean;
  baseUrl?: string;
  model?: string;
  folder?: string;
}

export function addAccountCommands(program: Command): void {
  program.commandsGroup('Accounts:');
  addManagement(
    program.command('accounts').description('list and manage sign-ins, keys and model providers'),
  );
  program
    .command('usage')
    .description('print tokens and cost, terminal sessions included')
    .addOption(
      new Option('--by <group>', 'how to sum them')
        .choices(['day', 'project', 'model', 'account'])
        .default('day'),
    )
    .option('--days <n>', 'the last n days', wholeNumber(10_000), 30)
    .action(async (options: { by: UsageGroup; days: number }) => {
      while ((await daemon().call('history.indexing', {})).sessionsLeft > 0);
      const { rows } = await daemon().call('usage.get', options);
      const total = totalOf(rows);
      output.table(
        rows.length > 1 && !output.json ? [...rows, total] : rows,
        (row) => usageCells(row, total),
        'Nothing was used in that time.',
      );
    });
  program
    .command('move')
    .description('move a session to another account of its engine')
    .argument('<session>')
    .argument('<account>')
    .action(async (typed: string, account: string) => {
      const sessionId = await sessionIdOf(typed);
      const { engine } = (await daemon().call('session.detail', { sessionId })).session;
      output.print(
        await daemon().call('session.move', {
          sessionId,
          accountId: await accountIdOf(account, engine),
        }),
        'Moved.',
      );
    });
  program
    .command('retry')
    .description('go on after a limit or a failure')
    .argument('<session>')
    .option('--at-reset', 'wait until the limit is reset; that outlasts a restart')
    .addOption(new Option('--cancel', 'call that off').conflicts('atReset'))
    .action(async (typed: string, { atReset, cancel }: { atReset?: boolean; cancel?: boolean }) => {
      const sessionId = await sessionIdOf(typed);
      const at = atReset ? await resetFor(sessionId) : cancel ? null : undefined;
      output.print(
        await daemon().call('session.retry', { sessionId, at }),
        at ? `It goes on ${timeOf(at)}.` : undefined,
      );
    });
  program
    .command('handoff')
    .description(
      'go on in a new session of an engine, with a brief and the held queue; print its id',
    )
    .argument('<session>')
    .option('--engine <engine>', 'codex or claude; by default the other one')
    .option('--op <uuid>', 'the same id gives the same session', parseOperationId)
    .action(
      async (typed: string, { engine, op = randomUUID() }: { engine?: string; op?: string }) => {
        const sessionId = await sessionIdOf(typed);
        const session = await daemon().call('session.handOff', {
          sessionId,
          engine: engine ?? (await otherEngine(sessionId)),
          operationId: op,
        });
        output.print(session, session.sessionId);
      },
    );
  program
    .command('doctor')
    .description('check engines, sign-ins, storage and the relay')
    .action(doctor);
}

function addManagement(accounts: Command): void {
  accounts
    .command('list', { isDefault: true })
    .description('list them, with their limits')
    .action(async () => {
      const cells = ({ accountId, engine, kind, name, limits }: Account): string[] => [
        shortId(accountId),
        engine,
        kind,
        name,
        limits.map(describeLimit).join('; ') || 'limits unknown',
      ];
      output.table((await daemon().call('account.list', {})).accounts, cells, '');
    });
  accounts
    .command('add')
    .description('add a sign-in; with --key an API key; with --base-url a model provider')
    .argument('<name>')
    .requiredOption('--engine <engine>', 'codex or claude')
    .option('--key', 'read an API key from standard input')
    .option('--base-url <url>', "the provider's address")
    .option('--model <model>', "the provider's name for the model")
    .option('--folder <folder>', 'a Claude folder that you have already')
    .action(async (name: string, { key, folder, ...options }: AddOptions) => {
      const kind = options.baseUrl ? 'provider' : key ? 'key' : 'sign-in';
      const account = await daemon().call('account.add', {
        ...options,
        name,
        kind,
        key: key ? await textOf('-') : undefined,
        folder: folder && folderOf(folder),
      });
      output.print(account, account.accountId);
      if (kind === 'sign-in' && !folder)
        output.note(`Sign in with \`reins accounts login ${shortId(account.accountId)}\`.`);
    });
  const onAccount = (name: string, does: string): Command =>
    accounts.command(name).description(does).argument('<account>', 'its name or id');
  onAccount('login', "begin the engine's own sign-in")
    .option('--code', 'Codex: with a code, in a browser anywhere')
    .action(async (typed: string, options: { code?: boolean }) => {
      const step = await daemon().call('account.signIn', {
        accountId: await accountIdOf(typed),
        withCode: options.code,
      });
      output.print(
        step,
        step.command
          ? `Run: ${step.command}`
          : `Open ${step.url}${step.code ? ` and enter ${step.code}` : ''}`,
      );
    });
  onAccount('test', 'ask a model provider for a few tokens').action(async (typed: string) => {
    const result = await daemon().call('account.test', { accountId: await accountIdOf(typed) });
    output.print(result, `It answered in ${result.ms} ms.`);
  });
  onAccount('default', "start a project's new sessions with it")
    .option('--cwd <folder>', "the project's folder", '.')
    .action(async (typed: string, { cwd }: { cwd: string }) => {
      output.print(
        await daemon().call('account.prefer', {
          accountId: await accountIdOf(typed),
          cwd: folderOf(cwd),
        }),
        'Saved.',
      );
    });
  onAccount('remove', 'remove it, with its key').action(async (typed: string) => {
    output.print(
      await daemon().call('account.remove', { accountId: await accountIdOf(typed) }),
      'Removed.',
    );
  });
}

async function resetFor(sessionId: string): Promise<number> {
  const [{ session }, { accounts }] = await Promise.all([
    daemon().call('session.detail', { sessionId }),
    daemon().call('account.list', {}),
  ]);
  const at = resetOf(accounts.find(({ accountId }) => accountId === session.accountId));
  if (at) return at;
  throw new ReinsError(
    'not-found',
    'The engine has not said when this account is reset. Use `reins retry` later, `reins move` or `reins handoff`.',
  );
}

async function otherEngine(sessionId: string): Promise<string> {
  const [{ session }, { engines }] = await Promise.all([
    daemon().call('session.detail', { sessionId }),
    daemon().call('engine.list', {}),
  ]);
  return (engines.find(({ engine }) => engine !== session.engine) ?? session).engine;
}

/** No number is wider than its total, so that lines up the digits. */
function usageCells(row: UsageSum, total: UsageSum): string[] {
  const count = (part: 'input' | 'cached' | 'output'): string =>
    row[part].toLocaleString('en').padStart(total[part].toLocaleString('en').length);
  return [
    row.name,
    `${count('input')} in`,
    `${count('cached')} cached`,
    `${count('output')} out`,
    describeCost(row) ?? 'cost unknown',
  ];
}
