import { useState } from 'react';
import { messageOf } from '../../protocol/errors.ts';
import type { Method, Params, Result } from '../../protocol/methods.ts';
import { connection } from './daemon.ts';

interface Call<M extends Method> {
  result?: Result<M>;
  error?: string;
  busy: boolean;
}

/** For a form, which shows its own progress, result and failure. */
export function useCall<M extends Method>(
  method: M,
  done?: (result: Result<M>) => void,
): Call<M> & { call: (params: Params<M>) => void } {
  const [state, setState] = useState<Call<M>>({ busy: false });
  function call(params: Params<M>): void {
    setState({ busy: true });
    connection.call(method, params).then(
      (result) => {
        setState({ result, busy: false });
        done?.(result);
      },
      (error: unknown) => setState({ error: messageOf(error), busy: false }),
    );
  }
  return { ...state, call };
}
