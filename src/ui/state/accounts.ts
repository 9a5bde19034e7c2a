import { limitsAt } from '../../client/limits.ts';
import { Store } from '../../client/store.ts';
import type { Account } from '../../protocol/accounts.ts';
import { boundKey, computerOf } from './computers.ts';
import { connection } from './daemon.ts';
import { checkEngine } from './engines.ts';
import { useStore } from './use-store.ts';

const LOOK_MS = 30_000;

export const accounts = new Store<readonly Account[]>([]);

function load(): void {
  // Only a closed connection fails it, and the screen then says why.
  connection.call('account.list', {}).then(
    (list) => accounts.set(list.accounts),
    () => undefined,
  );
}

if (!computerOf(boundKey)?.sessionId) connection.onOnline(load);
connection.onEvent(({ method, params }) => {
  if (method !== 'accounts.changed') return;
  const signedIn = accounts.get().find(({ accountId }) => accountId === params.signedIn);
  if (signedIn) void checkEngine(signedIn.engine, signedIn.accountId);
  load();
});

// No event tells of a reset, and a timer set for it would stand still while the device sleeps.
setInterval(() => {
  const [all, now] = [accounts.get(), Date.now()];
  if (all.some(({ limits }) => limits.some(({ resetsAt }) => resetsAt && resetsAt < now)))
    accounts.set(all.map((account) => ({ ...account, limits: limitsAt(now, account.limits) })));
}, LOOK_MS);

export function useAccount(accountId: string | undefined): Account | undefined {
  return useStore(accounts, (all) => all.find((account) => account.accountId === accountId));
}
