import { Store } from '../../client/store.ts';
import type { Account } from '../../protocol/accounts.ts';
import { boundKey, computerOf } from './computers.ts';
import { connection } from './daemon.ts';
import { checkEngine } from './engines.ts';
import { useStore } from './use-store.ts';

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

export function useAccount(accountId: string | undefined): Account | undefined {
  return useStore(accounts, (all) => all.find((account) => account.accountId === accountId));
}
