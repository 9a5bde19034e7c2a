import type { RunListener } from '../engine.ts';
import type { EngineMessage, HookedCall } from './host-messages.ts';
import type { Block } from './records.ts';

const EDITING = /^(Write|Edit|MultiEdit|NotebookEdit)$/;
/** `TaskOutput` waits for a background command. Reins's own tools say for themselves what they write. */
const RUNNING = /^(Bash|PowerShell|TaskOutput|mcp__(?!reins__).*)$/;

/** Reports when the tools that may write files start and end. */
export class ToolTimes {
  readonly #listener: RunListener;
  readonly #running = new Set<string>();

  constructor(listener: RunListener) {
    this.#listener = listener;
  }

  start({ id, name, path }: HookedCall, subagent: string | undefined): void {
    const isEdit = EDITING.test(name);
    if (!isEdit && !RUNNING.test(name)) return;
    const paths = isEdit ? [path ?? ''] : undefined;
    this.#running.add(id);
    this.#listener.emit({ type: 'tool-started', id, at: Date.now(), paths, subagent });
  }

  /** A result comes after the person's own hooks, such as a formatter, have run. */
  follow(message: EngineMessage): void {
    if (message.type !== 'user' || typeof message.message.content === 'string') return;
    this.end((message.message.content as Block[]).map((block) => block.tool_use_id ?? ''));
  }

  end(ids: string[]): void {
    const at = Date.now();
    for (const id of ids)
      if (this.#running.delete(id)) this.#listener.emit({ type: 'tool-ended', id, at });
  }
}
