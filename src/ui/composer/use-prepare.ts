import { useEffect, useRef } from 'react';
import type { Params } from '../../protocol/methods.ts';
import { connection } from '../state/daemon.ts';

const AGAIN_MS = 20_000;

export interface Preparation {
  params: Params<'session.prepare'>;
  /** What else the daemon reads when it starts the engine. A change of it asks again. */
  dependsOn: unknown;
}

/** Has the engine start while a person types, so that it is ready when they send. */
export function usePrepare(preparation: Preparation | undefined, text: string): void {
  const last = useRef({ choices: '', at: 0 });
  useEffect(() => {
    const choices = JSON.stringify(preparation);
    if (!preparation || !text) {
      last.current.choices = '';
    } else if (choices !== last.current.choices || Date.now() - last.current.at > AGAIN_MS) {
      last.current = { choices, at: Date.now() };
      connection.tell('session.prepare', preparation.params);
    }
  }, [preparation, text]);
}
