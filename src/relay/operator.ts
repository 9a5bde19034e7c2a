/** What an operator does from the command line, beside a running relay or without one. */
import { randomBytes } from 'node:crypto';
import { inviteLink } from '../channel/links.ts';
import { secureUrl } from '../protocol/addresses.ts';
import { ReinsError } from '../protocol/errors.ts';
import type { Usage } from '../protocol/relay.ts';
import { usageOf, type Plan } from './plans.ts';
import { addInvite, INVITE_MS } from './registry.ts';
import type { Query } from './sql.ts';

export interface InviteOptions {
  url: string;
  /** Admits a computer to this account, instead of a new one. */
  account?: string;
  plan?: string;
}

export async function invite(
  query: Query,
  { url, account: known, plan }: InviteOptions,
): Promise<{ link: string; account: string }> {
  const account = known ?? randomBytes(6).toString('hex');
  if (known) await existing(query, 'accounts', known);
  else
    await query(
      'INSERT INTO accounts VALUES ($1, $2, NULL, $3)',
      account,
      secureUrl(url).origin,
      Date.now(),
    );
  // The next computer to join gets a new recovery link.
  await query('DELETE FROM invites WHERE account = $1', account);
  if (plan) await assignPlan(query, account, plan);
  return {
    link: inviteLink(url, await addInvite(query, account, Date.now() + INVITE_MS)),
    account,
  };
}

export type ListedAccount = Usage & { account: string; region: string; computers: number };

export async function listAccounts(query: Query): Promise<ListedAccount[]> {
  const accounts = await query<Omit<ListedAccount, keyof Usage>>(
    `SELECT account, region, CAST(count(id) AS INTEGER) AS computers
     FROM accounts LEFT JOIN computers USING (account) GROUP BY account, region, since ORDER BY since`,
  );
  return Array.fromAsync(accounts, async (one) => ({
    ...one,
    ...(await usageOf(query, one.account)),
  }));
}

export async function removeAccount(query: Query, account: string): Promise<void> {
  await existing(query, 'accounts', account);
  await query('DELETE FROM accounts WHERE account = $1', account);
}

/** What is left out stays as it was, and in a new plan is unlimited. */
export async function definePlan(
  query: Query,
  changes: Partial<Plan> & Pick<Plan, 'name'>,
): Promise<Plan> {
  const [before] = await query<Plan>('SELECT * FROM plans WHERE name = $1', changes.name);
  const plan = {
    devices: null,
    guests: null,
    sessions: null,
    days: null,
    next: null,
    ...before,
    ...changes,
  };
  const { name, devices, guests, sessions, days } = plan;
  const next = days === null && !changes.next ? null : plan.next;
  if ((days === null) !== (next === null))
    throw new ReinsError('invalid-params', 'A preview needs both --days and --then.');
  if (next) await existing(query, 'plans', next);
  await query(
    `INSERT INTO plans VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (name)
     DO UPDATE SET devices = $2, guests = $3, sessions = $4, days = $5, next = $6`,
    name,
    devices,
    guests,
    sessions,
    days,
    next,
  );
  return { ...plan, next };
}

export async function assignPlan(
  query: Query,
  account: string,
  plan: string | null,
): Promise<void> {
  await existing(query, 'accounts', account);
  if (plan) await existing(query, 'plans', plan);
  await query(
    'UPDATE accounts SET plan = $2, since = $3 WHERE account = $1',
    account,
    plan,
    Date.now(),
  );
}

async function existing(query: Query, table: 'accounts' | 'plans', name: string): Promise<void> {
  const [found] = await query(
    `SELECT 1 FROM ${table} WHERE ${table === 'plans' ? 'name' : 'account'} = $1`,
    name,
  );
  if (!found)
    throw new ReinsError(
      'not-found',
      `The relay has no "${name}" among its ${table}. See \`reins relay ${table}\`.`,
    );
}
