import type { Account, Limit } from '../protocol/accounts.ts';

/** A clock that runs a little ahead must not meet the same limit again. */
const MARGIN_MS = 30_000;

/** When every window that is used up will have been reset, if that is known. */
export function resetOf(account: Account | undefined): number | undefined {
  const times = (account?.limits ?? []).flatMap(({ usedPercent, resetsAt }) =>
    (usedPercent ?? 0) >= 100 && resetsAt ? resetsAt : [],
  );
  return times.length > 0 ? Math.max(...times) + MARGIN_MS : undefined;
}

export function timeOf(time: number): string {
  return new Date(time).toLocaleString([], {
    weekday: 'short',
    hour: 'numeric',
    minute: '2-digit',
  });
}

export function describeLimit({ name, usedPercent, resetsAt }: Limit): string {
  return `${name}: ${usedPercent === null ? 'use unknown' : `${Math.round(usedPercent)}% used`}${resetsAt ? `, resets ${timeOf(resetsAt)}` : ''}`;
}
