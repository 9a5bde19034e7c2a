import type { ReactNode } from 'react';
import { LimitBar } from '../controls/limit-bar.tsx';
import { useAccount } from '../state/accounts.ts';
import { sessions } from '../state/daemon.ts';
import { useEngine } from '../state/engines.ts';
import { route } from '../state/route.ts';
import { useStore } from '../state/use-store.ts';

/** The most used window of the open session's account, or else of the newest session's. */
export function BindingLimit(): ReactNode {
  const openId = useStore(route, (here) => here.screen === 'session' && here.sessionId);
  const account = useAccount(
    useStore(
      sessions,
      (all = []) => (all.find(({ sessionId }) => sessionId === openId) ?? all[0])?.accountId,
    ),
  );
  const engine = useEngine(account?.engine);
  const [limit] = account?.limits ?? [];
  if (!limit) return null;
  return (
    <div className="px-4 py-2">
      <p className="truncate text-xs font-medium text-muted">
        {engine?.label}: {account?.name}
      </p>
      <LimitBar limit={limit} />
    </div>
  );
}
