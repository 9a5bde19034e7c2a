import type { ClaimKind, Usage } from '../protocol/relay.ts';
import type { Query } from './sql.ts';

const DAY_MS = 86_400_000;

/** `null` is no limit. With `days` it is a preview, after which the plan `next` applies. */
export type Plan = Record<ClaimKind | 'days', number | null> & {
  name: string;
  next: string | null;
};

/** The one source of both the figures that the app shows and those that are enforced. */
export async function usageOf(query: Query, account: string): Promise<Usage> {
  const [start] = await query<{ plan: string | null; since: number }>(
    'SELECT plan, since FROM accounts WHERE account = $1',
    account,
  );
  const plan = start?.plan
    ? planAfter(
        await query<Plan>('SELECT * FROM plans'),
        start.plan,
        (Date.now() - start.since) / DAY_MS,
      )
    : undefined;
  const counts = await query<{ kind: ClaimKind; used: number }>(
    `SELECT kind, CAST(count(*) AS INTEGER) AS used FROM claims JOIN computers ON id = computer
     WHERE account = $1 GROUP BY kind`,
    account,
  );
  const quota = (kind: ClaimKind) => ({
    used: counts.find((count) => count.kind === kind)?.used ?? 0,
    most: plan?.[kind] ?? null,
  });
  return {
    plan: plan?.name ?? null,
    devices: quota('devices'),
    guests: quota('guests'),
    sessions: quota('sessions'),
  };
}

function planAfter(plans: Plan[], name: string, days: number): Plan | undefined {
  const plan = plans.find((one) => one.name === name);
  if (!plan?.next || plan.days === null || days < plan.days) return plan;
  // Previews that lead in a circle end at the last of them.
  return (
    planAfter(
      plans.filter((other) => other !== plan),
      plan.next,
      days - plan.days,
    ) ?? plan
  );
}
