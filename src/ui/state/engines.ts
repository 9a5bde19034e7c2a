import { useEffect } from 'react';
import { Store } from '../../client/store.ts';
import type { EngineInfo, EngineStatus } from '../../protocol/engines.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { Result } from '../../protocol/methods.ts';
import { connection } from './daemon.ts';
import { useStore } from './use-store.ts';

export const engines = new Store<Result<'engine.list'> | undefined>(undefined);
const statuses = new Store<Record<string, EngineStatus>>({});
const asked = new Set<string>();

/** The preferred engine changes with every new session, so that is a time to load them too. */
export function loadEngines(): void {
  // Only a closed connection fails it, and the screen then says why.
  connection.call('engine.list', {}).then(
    (list) => engines.set(list),
    () => undefined,
  );
}

loadEngines();

export function useEngine(engine: string | undefined): EngineInfo | undefined {
  return useStore(engines, (list) => list?.engines.find((info) => info.engine === engine));
}

/** Asking starts a process, so it happens once for each account, and only for one at hand. */
export function useEngineStatus(
  engine: string | undefined,
  accountId = engine,
): EngineStatus | undefined {
  useEffect(() => {
    if (engine && !asked.has(accountId ?? engine)) void checkEngine(engine, accountId);
  }, [engine, accountId]);
  return useStore(statuses, (all) => (accountId ? all[accountId] : undefined));
}

export async function checkEngine(engine: string, accountId = engine): Promise<EngineStatus> {
  asked.add(accountId);
  const status = await connection
    .call('engine.status', { engine, accountId })
    .catch((error: unknown) => ({ state: 'failed' as const, message: messageOf(error) }));
  return remember(accountId, status);
}

export async function signInWithKey(engine: string, key: string): Promise<EngineStatus> {
  return remember(engine, await connection.call('engine.useKey', { engine, key }));
}

function remember(accountId: string, status: EngineStatus): EngineStatus {
  statuses.set({ ...statuses.get(), [accountId]: status });
  return status;
}
