import type { Account, Limit, UsageSum } from '../protocol/accounts.ts';

/** A clock that runs a little ahead must not meet the same limit again. */
const MARGIN_MS = 30_000;
export const DAY_MS = 86_400_000;

/** When every window that is used up will have been reset, if that is known. */
export function resetOf(account: Account | undefined): number | undefined {
  const times = (account?.limits ?? []).flatMap(({ usedPercent, resetsAt }) =>
    (usedPercent ?? 0) >= 100 && resetsAt ? resetsAt : [],
  );
  return times.length > 0 ? Math.max(...times) + MARGIN_MS : undefined;
}

/** The most used first. Of a window that has been reset since, nothing is known. */
export function limitsAt(now: number, reported: Limit[]): Limit[] {
  return reported
    .map((limit) =>
      (limit.resetsAt ?? Infinity) < now ? { ...limit, usedPercent: null, resetsAt: null } : limit,
    )
    .toSorted((a, b) => (b.usedPercent ?? -1) - (a.usedPercent ?? -1));
}

/** A weekday alone would make next Monday look like today. */
export function timeOf(time: number, now = Date.now()): string {
  return new Date(time).toLocaleString([], {
    ...(time - now < 5 * DAY_MS ? { weekday: 'short' } : { month: 'short', day: 'numeric' }),
    hour: 'numeric',
    minute: '2-digit',
  });
}

/** Never `$0.00` for something, nor a part as if it were the whole. */
export function describeCost({ cost, isPartial }: UsageSum): string | undefined {
  if (cost === null) return undefined;
  const digits = cost < 0.005 ? { maximumSignificantDigits: 1 } : {};
  const dollars = cost.toLocaleString('en', { style: 'currency', currency: 'USD', ...digits });
  return isPartial ? `≥ ${dollars}` : dollars;
}

export function totalOf(rows: UsageSum[]): UsageSum {
  const sum = (part: 'input' | 'cached' | 'output' | 'cost'): number =>
    rows.reduce((total, row) => total + (row[part] ?? 0), 0);
  return {
    name: 'Total',
    input: sum('input'),
    cached: sum('cached'),
    output: sum('output'),
    cost: rows.some(({ cost }) => cost !== null) ? sum('cost') : null,
    isPartial: rows.some(({ isPartial }) => isPartial),
  };
}

export function describeLimit({ name, usedPercent, resetsAt }: Limit): string {
  return `${name}: ${usedPercent === null ? 'use unknown' : `${Math.round(usedPercent)}% used`}${resetsAt ? `, resets ${timeOf(resetsAt)}` : ''}`;
}
