import { useCallback, useEffect, useState } from 'react';
import { messageOf } from '../../protocol/errors.ts';
import type { Method, Params, Result } from '../../protocol/methods.ts';
import { connection } from './daemon.ts';

interface Query<M extends Method> {
  result?: Result<M>;
  error?: string;
}

let lastNumber = 0;

/** The daemon's answer to these very parameters, if there are any. `refresh` asks again. */
export function useQuery<M extends Method>(
  method: M,
  params: Params<M> | undefined,
): Query<M> & { refresh: () => void } {
  const question = params && JSON.stringify(params);
  const [attempt, setAttempt] = useState(0);
  const [answer, setAnswer] = useState<Query<M> & { question: string; number: number }>();

  useEffect(() => {
    if (!question) return;
    const number = ++lastNumber;
    // Even an answer that has been asked for again is shown, or a busy agent would starve a panel.
    const take = (query: Query<M>): void =>
      setAnswer((held) => (held && held.number > number ? held : { ...query, question, number }));
    connection.call(method, JSON.parse(question) as Params<M>).then(
      (result) => take({ result }),
      (error: unknown) => take({ error: messageOf(error) }),
    );
  }, [method, question, attempt]);

  const refresh = useCallback(() => setAttempt((last) => last + 1), []);
  return { ...(answer?.question === question && answer), refresh };
}
