import { addAbortListener } from 'node:events';
import type { ToolOutput } from '../../engines/engine.ts';
import type { Prepared, Tool } from './tool.ts';

const LIMIT_MS = 120_000;

/** Ends when it is cancelled or late, even if the work takes no notice. */
export async function inTime(
  { name, limitMs = LIMIT_MS }: Pick<Tool, 'name' | 'limitMs'>,
  prepared: Prepared,
  cancelled: AbortSignal,
): Promise<ToolOutput | string> {
  const work = new AbortController();
  const ended = Promise.withResolvers<never>();
  function end(how: string): void {
    ended.reject(new Error(`${name} ${how}.`));
    work.abort();
  }
  if (cancelled.aborted) throw new Error(`${name} was cancelled.`);
  const timer = setTimeout(end, limitMs, `did not finish within ${limitMs / 1000} s`);
  const listening = addAbortListener(cancelled, () => end('was cancelled'));
  try {
    return await Promise.race([ended.promise, prepared.run(work.signal)]);
  } finally {
    clearTimeout(timer);
    listening[Symbol.dispose]();
  }
}
