import { ArrowUp, ListEnd, Square } from 'lucide-react';
import type { ReactNode } from 'react';
import { MOD } from '../keys.ts';

/** A run in progress. */
export interface Run {
  stopping: boolean;
  stop: () => void;
}

interface Props {
  run: Run | undefined;
  empty: boolean;
  busy: boolean;
  onSend: (queue: boolean) => void;
}

export function SendButtons({ run, empty, busy, onSend }: Props): ReactNode {
  if (run && empty) {
    return (
      <button
        key="stop"
        type="button"
        title="Stop (Esc)"
        className="button"
        disabled={run.stopping}
        // Stop takes the place of Send, so the second half of a double click lands on it.
        onClick={({ detail }) => detail < 2 && run.stop()}
      >
        <Square className="size-3 fill-current" /> {run.stopping ? 'Stopping' : 'Stop'}
      </button>
    );
  }
  const label = run ? 'Send now' : 'Send';
  return (
    // The text box keeps the focus, and so a phone keeps its keyboard.
    <div className="flex gap-1" onMouseDown={(event) => event.preventDefault()}>
      {run && (
        <button
          type="button"
          title={`Wait for this turn to end (${MOD}+Enter)`}
          className="button"
          disabled={busy}
          onClick={() => onSend(true)}
        >
          <ListEnd className="max-md:hidden" /> Queue
        </button>
      )}
      <button
        type="button"
        aria-label={label}
        title={`${label} (Enter)`}
        className={`button accent ${run ? '' : 'icon rounded-full max-md:border-4 max-md:bg-clip-padding'}`}
        disabled={empty || busy}
        onClick={() => onSend(false)}
      >
        <ArrowUp /> {run && <span className="max-md:hidden">{label}</span>}
      </button>
    </div>
  );
}
