import type { Task } from '../../protocol/sessions.ts';
import type { RowFact } from '../engine.ts';
import type { EngineMessage } from './host-messages.ts';
import type { Host } from './host.ts';

const OUTPUT_POLL_MS = 1000;

/** The commands and subagents of one run, as Claude's task events tell them. */
export class Tasks {
  background: Task[] = [];
  /** The call that started each task. */
  readonly #calls = new Map<string, string>();
  readonly #polls = new Map<string, NodeJS.Timeout>();
  readonly #host: () => Host | undefined;
  readonly #report: (callId: string, fact: RowFact) => void;

  constructor(host: () => Host | undefined, report: (callId: string, fact: RowFact) => void) {
    this.#host = host;
    this.#report = report;
  }

  callOf(taskId: string | undefined): string | undefined {
    return taskId === undefined ? undefined : this.#calls.get(taskId);
  }

  follow(message: Extract<EngineMessage, { type: 'system' }>): void {
    if (message.subtype === 'background_tasks_changed') {
      const work = message.tasks.filter(({ ambient }) => !ambient);
      this.background = work.map(({ task_id: taskId, description }) => ({ taskId, description }));
    }
    if (message.subtype === 'task_notification') clearInterval(this.#polls.get(message.task_id));
    if (message.subtype !== 'task_started' || !message.tool_use_id) return;
    const { task_id: taskId, tool_use_id: callId } = message;
    this.#calls.set(taskId, callId);
    if (message.task_type !== 'local_bash') return;
    this.#polls.set(
      taskId,
      setInterval(() => void this.#poll(taskId, callId), OUTPUT_POLL_MS),
    );
  }

  close(): void {
    for (const poll of this.#polls.values()) clearInterval(poll);
  }

  /** Claude does not stream a command's output. It gives the start of it to those who ask. */
  async #poll(taskId: string, id: string): Promise<void> {
    const found = await this.#host()
      ?.control('getTaskOutput', taskId)
      .catch(() => undefined);
    if (!found || found.truncated) return clearInterval(this.#polls.get(taskId));
    this.#report(id, {
      type: 'amend',
      id,
      amend: (row) =>
        row.kind === 'command' && row.status === 'running'
          ? { ...row, output: found.output || undefined }
          : row,
    });
  }
}
