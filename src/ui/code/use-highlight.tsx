import { startTransition, useEffect, useState, type ReactNode } from 'react';
import type { Done, Job, Source, Span } from './highlight-worker.ts';

const waiting = new Map<number, (lines: Span[][]) => void>();
let worker: Worker | undefined;
let lastId = 0;

function startWorker(): Worker {
  const started = new Worker(new URL('./highlight-worker.ts', import.meta.url), { type: 'module' });
  started.addEventListener('message', ({ data }: MessageEvent<Done>) =>
    waiting.get(data.id)?.(data.lines),
  );
  return started;
}

/** The coloured lines of all `sources`, one after another, once the worker has them. */
export function useHighlight(sources: readonly Source[]): Span[][] | undefined {
  const [done, setDone] = useState<{ sources: readonly Source[]; lines: Span[][] }>();
  useEffect(() => {
    if (sources.length === 0) return undefined;
    const id = ++lastId;
    waiting.set(id, (lines) => startTransition(() => setDone({ sources, lines })));
    worker ??= startWorker();
    worker.postMessage({ id, sources } satisfies Job);
    return () => void waiting.delete(id);
  }, [sources]);
  // The same code, read again, must not lose its colours for a moment.
  const isCurrent =
    done?.sources.length === sources.length &&
    done.sources.every(({ code }, index) => code === sources[index]?.code);
  return isCurrent ? done.lines : undefined;
}

export function colored(spans: readonly Span[]): ReactNode {
  return spans.map(([text, color], index) =>
    color ? (
      <span key={index} style={{ color }}>
        {text}
      </span>
    ) : (
      text
    ),
  );
}
