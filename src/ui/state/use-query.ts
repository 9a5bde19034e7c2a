import { useCallback, useEffect, useState } from 'react';
import { messageOf } from '../../protocol/errors.ts';
import type { Method, Params, Result } from '../../protocol/methods.ts';
import { connection } from './daemon.ts';

interface Query<M extends Method> {
  result?: Result<M>;
  error?: string;
}

/** The daemon's answer to these very parameters, if there are any. `refresh` asks again. */
export function useQuery<M extends Method>(
  method: M,
  params: Params<M> | undefined,
): Query<M> & { refresh: () => void } {
  const question = params && JSON.stringify(params);
  const [attempt, setAttempt] = useState(0);
  const [answer, setAnswer] = useState<Query<M> & { question: string }>();

  useEffect(() => {
    if (!question) return undefined;
    let wanted = true;
    connection.call(method, JSON.parse(question) as Params<M>).then(
      (result) => wanted && setAnswer({ question, result }),
      (error: unknown) => wanted && setAnswer({ question, error: messageOf(error) }),
    );
    return () => {
      wanted = false;
    };
  }, [method, question, attempt]);

  const refresh = useCallback(() => setAttempt((last) => last + 1), []);
  return { ...(answer?.question === question && answer), refresh };
}
