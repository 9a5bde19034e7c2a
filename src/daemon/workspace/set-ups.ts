import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { within } from '../../engines/deadline.ts';
import { spawnOwned } from '../../platform/processes.ts';
import { shellCommand } from '../../platform/shell.ts';
import type { Conversation } from '../sessions/conversation.ts';
import type { Database } from '../store/database.ts';
import { setUpOwner } from './folder-programs.ts';
import { setUpOf } from './projects.ts';

/** What the command leaves running may keep its output open. */
const LAST_OUTPUT_MS = 500;

/**
 * Runs projects' set-up commands in new worktrees. No agent starts in a worktree until its set-up has
 * succeeded. That is known by folder, so it holds for forks and hand-offs too, and after a restart.
 */
export class SetUps {
  readonly #appdata: Database;
  readonly #owner: string;
  readonly #environment: Promise<NodeJS.ProcessEnv>;
  readonly #running = new Map<string, Promise<unknown>>();

  constructor(appdata: Database, owner: string, environment: Promise<NodeJS.ProcessEnv>) {
    this.#appdata = appdata;
    this.#owner = owner;
    this.#environment = environment;
  }

  require(cwd: string, project: string): void {
    this.#appdata.run('REPLACE INTO unpreparedWorktrees VALUES (?, ?)', cwd, project);
  }

  forget(cwd: string): void {
    this.#appdata.run('DELETE FROM unpreparedWorktrees WHERE cwd = ?', cwd);
  }

  isNeededIn(cwd: string): boolean {
    return this.#projectOf(cwd) !== undefined && existsSync(cwd);
  }

  /** Prepares a session's worktree if need be. If that fails, the session's messages are held. */
  async run(conversation: Conversation, signal: AbortSignal): Promise<void> {
    const { cwd } = conversation.record;
    while (this.#running.has(cwd) && !signal.aborted)
      await Promise.race([this.#running.get(cwd), once(signal, 'abort')]);
    const project = this.#projectOf(cwd);
    if (project === undefined || signal.aborted) return;

    // The command is read anew each time, so that the person can correct it or clear it.
    const command = setUpOf(this.#appdata, project);
    if (!command) return this.forget(cwd);
    const attempt = this.#attempt(conversation, { command, project }, signal);
    this.#running.set(
      cwd,
      Promise.allSettled([attempt]).then(() => this.#running.delete(cwd)),
    );
    await attempt;
  }

  /** The command shows as a row of the session's timeline. */
  async #attempt(
    conversation: Conversation,
    { command, project }: { command: string; project: string },
    signal: AbortSignal,
  ): Promise<void> {
    const env = { ...(await this.#environment), REINS_PROJECT: project };
    if (signal.aborted) return;
    const { cwd } = conversation.record;
    const timeline = conversation.timelines.of();
    const id = randomUUID();
    // As for a run: its row is not taken for an orphan, and a crash is noticed.
    conversation.update({ running: true, problem: null });
    timeline.put({ id, kind: 'command', status: 'running', command, cwd });

    const { child, exited, end } = spawnOwned(
      setUpOwner(this.#owner, cwd),
      ...shellCommand(env, command),
      {
        cwd,
        env,
        stdio: ['ignore', 'pipe', 'pipe'],
      },
    );
    const drained = new Promise((resolve) => child.on('close', resolve));
    const show = (text: string): void => timeline.append(id, text);
    for (const stream of [child.stdout, child.stderr]) stream?.setEncoding('utf8').on('data', show);
    const stop = (): void => void end();
    signal.addEventListener('abort', stop);
    const { code, error } = await exited;
    await within(LAST_OUTPUT_MS, drained);
    // What a finished set-up leaves running, such as a database, outlives a later Stop.
    signal.removeEventListener('abort', stop);
    if (signal.aborted) await end();
    if (error) show(error.message);

    const status = signal.aborted ? 'interrupted' : code === 0 ? 'done' : 'failed';
    timeline.amend(id, (row) => ({ ...row, status, exitCode: code ?? undefined }));
    this.#appdata.transaction(() => {
      conversation.update({ running: false });
      if (status === 'done') this.forget(cwd);
      if (status !== 'failed') return;
      const message =
        "The worktree's set-up command failed, so the agent has not started. Its output says why.";
      conversation.outbox.setHeld(true);
      conversation.update({ problem: { code: 'set-up', message } });
    });
  }

  #projectOf(cwd: string): string | undefined {
    const sql = 'SELECT project FROM unpreparedWorktrees WHERE cwd = ?';
    return this.#appdata.get<{ project: string }>(sql, cwd)?.project;
  }
}
