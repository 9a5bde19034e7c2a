import { cpSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { InvalidArgumentError, type Command } from 'commander';
import { reinsHome } from '../../daemon/home.ts';
import { secureUrl } from '../../protocol/addresses.ts';
import { messageOf, ReinsError } from '../../protocol/errors.ts';
import type { InviteOptions } from '../../relay/operator.ts';
import type { Plan } from '../../relay/plans.ts';
import type { Query, Sql } from '../../relay/sql.ts';
import { describeUsage } from '../describe.ts';
import { wholeNumber } from '../ids.ts';
import { output } from '../output.ts';

type Operator = typeof import('../../relay/operator.ts');

interface ServeOptions {
  host: string;
  port: number;
  serveApp?: boolean;
  region?: string;
  metricsPort?: number;
}

export function addRelayCommands(program: Command): void {
  const relay = program
    .command('relay')
    .description('run a relay, or manage its accounts and plans')
    .option('--port <n>', 'the port to listen on; 0 picks one', wholeNumber(65_535), 7441)
    .option('--host <address>', 'the address to listen on', '127.0.0.1')
    .option('--serve-app', 'also serve the app, so that phones trust this server with all they see')
    .option('--region <url>', "this region's address; other regions' accounts are sent to theirs")
    .option('--metrics-port <n>', 'serve Prometheus metrics on this port', wholeNumber(65_535))
    .action(serve);

  relay
    .command('invite')
    .description('admit one account, within a week')
    .requiredOption('--url <url>', "the relay's public address")
    .option('--plan <plan>', 'put the account on this plan')
    .option('--account <account>', 'admit a computer to this account instead')
    .action(async (options: InviteOptions) => {
      const invited = await operate((operator, query) => operator.invite(query, options));
      output.print(invited, invited.link);
      output.note('On the computer, run `reins remote on LINK`, or paste it in Settings → Remote.');
    });
  relay
    .command('accounts')
    .description('list accounts, with their plans and use')
    .action(async () => {
      const accounts = await operate((operator, query) => operator.listAccounts(query));
      output.table(
        accounts,
        (one) => [one.account, one.region, `computers ${one.computers}`, describeUsage(one)],
        'No accounts yet.',
      );
    });
  relay
    .command('remove')
    .description('remove an account, and cut it off within seconds')
    .argument('<account>')
    .action(async (account: string) => {
      await operate((operator, query) => operator.removeAccount(query, account));
      output.print({ account }, 'Removed.');
    });
  relay
    .command('plan')
    .description(
      'define or change a plan; a limit is a number or "unlimited", which is the default',
    )
    .argument('<name>')
    .option('--devices <n>', 'paired devices', limit)
    .option('--guests <n>', 'guests', limit)
    .option('--sessions <n>', 'sessions open remotely at once', limit)
    .option('--days <n>', 'make it a preview that lasts this long', days)
    .option('--then <plan>', 'the plan that follows the preview')
    .action(async (name: string, { then: next, ...given }: Partial<Plan> & { then?: string }) => {
      const limits = Object.entries(given).map(
        ([kind, most]) => [kind, most === Infinity ? null : most] as const,
      );
      const changes = { name, ...Object.fromEntries(limits), ...(next && { next }) };
      output.print(
        await operate((operator, query) => operator.definePlan(query, changes)),
        'Saved.',
      );
    });
  relay
    .command('plans')
    .description('list plans')
    .action(async () => {
      const plans = await operate((_, query) => query<Plan>('SELECT * FROM plans ORDER BY name'));
      const cells = ({ name, ...limits }: Plan): string[] => [
        name,
        ...Object.entries(limits).map(([key, value]) => `${key} ${value ?? '-'}`),
      ];
      output.table(plans, cells, 'No plans, so every account is unlimited.');
    });
  relay
    .command('assign')
    .description('put an account on a plan, or with none lift its limits')
    .argument('<account>')
    .argument('[plan]')
    .action(async (account: string, plan?: string) => {
      await operate((operator, query) => operator.assignPlan(query, account, plan ?? null));
      output.print({ account, plan: plan ?? null }, 'Saved.');
    });

  program
    .command('export-app')
    .description("copy the app's files, for a static host that you trust")
    .argument('<folder>')
    .action(async (folder: string) => {
      const { APP_FOLDER } = await import('../../platform/app-files.ts');
      cpSync(APP_FOLDER, folder, { recursive: true });
      // What static hosts serve for a path that is no file.
      cpSync(join(folder, 'index.html'), join(folder, '404.html'));
      output.print(
        { folder: resolve(folder) },
        'Serve it at the root of an https origin, and name that with `reins remote on --app URL`.',
      );
    });
}

function limit(typed: string): number {
  return typed === 'unlimited' ? Infinity : wholeNumber(1e6)(typed);
}

function days(typed: string): number {
  if (typed === 'unlimited') return Infinity;
  if (Number(typed) > 0 && Number.isFinite(Number(typed))) return Number(typed);
  throw new InvalidArgumentError('It must be a number above 0.');
}

async function openDatabase(): Promise<Sql> {
  const [{ openPostgres, openSqlite }, { migrate }] = await Promise.all([
    import('../../relay/sql.ts'),
    import('../../relay/schema.ts'),
  ]);
  const { DATABASE_URL } = process.env;
  const sql = DATABASE_URL
    ? await openPostgres(DATABASE_URL)
    : openSqlite(join(reinsHome(), 'relay'));
  await migrate(sql).catch(async (error: unknown) => {
    await sql.close();
    throw error instanceof ReinsError
      ? error
      : new ReinsError('storage', `The relay's database cannot be used: ${messageOf(error)}`);
  });
  return sql;
}

async function operate<Result>(
  work: (operator: Operator, query: Query) => Promise<Result>,
): Promise<Result> {
  const [operator, sql] = await Promise.all([import('../../relay/operator.ts'), openDatabase()]);
  return sql.transaction((query) => work(operator, query)).finally(() => sql.close());
}

async function serve({ serveApp = false, region, ...options }: ServeOptions): Promise<never> {
  const { NATS_URL, DATABASE_URL } = process.env;
  try {
    if (NATS_URL && !DATABASE_URL)
      throw new ReinsError(
        'invalid-params',
        'The nodes of a cluster share a database: with NATS_URL, set DATABASE_URL too.',
      );
    const [{ startRelay }, { openNats }] = await Promise.all([
      import('../../relay/relay.ts'),
      import('../../relay/bus.ts'),
    ]);
    const relay = await startRelay({
      ...options,
      region: region && secureUrl(region).origin,
      servesApp: serveApp,
      sql: await openDatabase(),
      bus: NATS_URL ? await openNats(NATS_URL) : undefined,
      log: (event, fields) => console.error(JSON.stringify({ time: new Date(), event, ...fields })),
    });
    output.print(
      { url: relay.url, pid: process.pid },
      `The relay is at ${relay.url}. Admit an account with \`reins relay invite --url URL\`.`,
    );
    await new Promise((stop) => process.on('SIGINT', stop).on('SIGTERM', stop));
    await relay.close();
  } catch (error) {
    output.fail(error);
  }
  // Whatever was opened before a failure would keep the process alive.
  process.exit();
}
