import { useEffect, useEffectEvent } from 'react';
import type { Result } from '../../protocol/methods.ts';
import { connection } from '../state/daemon.ts';
import { useQuery } from '../state/use-query.ts';

/** Kept current while the relay and the devices change. */
export function useRemote<M extends 'remote.status' | 'remote.account' | 'device.list'>(
  method: M,
): Result<M> | undefined {
  const { result, refresh } = useQuery(method, {} as never);
  const onChange = useEffectEvent(refresh);
  useEffect(
    () => connection.onEvent((event) => event.method === 'remote.changed' && onChange()),
    [],
  );
  return result;
}
