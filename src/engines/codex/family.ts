import { log } from '../../platform/log.ts';
import type { Task } from '../../protocol/sessions.ts';
import { within } from '../deadline.ts';
import type { RunListener } from '../engine.ts';
import { endFact } from '../facts.ts';
import type { AppServer } from './app-server.ts';
import type { Frame, Item, Notification, Turn } from './frames.ts';
import { statusOf, subagentId, titleOfAgent } from './items.ts';
import { answerRequest } from './requests.ts';
import { Thread } from './thread.ts';

const REPLY_MS = 1000;

interface Child {
  thread: Thread;
  parent: Thread;
  description: string;
}

/** A session's thread with those of its subagents, at any depth: their rows, requests and tasks. */
export class Family {
  readonly root: Thread;
  readonly #server: AppServer;
  readonly #listener: RunListener;
  readonly #onRoot: (notification: Notification) => void;
  readonly #children = new Map<string, Child>();
  readonly #requests = new Map<number, AbortController>();
  #ending = false;

  constructor(
    server: AppServer,
    threadId: string,
    listener: RunListener,
    onRoot: (notification: Notification) => void,
  ) {
    this.root = new Thread(threadId);
    this.#server = server;
    this.#listener = listener;
    this.#onRoot = onRoot;
    this.#claim(this.root);
  }

  get tasks(): Task[] {
    const commands = this.#threads().flatMap((thread) => thread.backgroundCommands());
    return [
      ...commands.map(({ taskId, description }) => ({ taskId, description })),
      ...[...this.#children]
        .filter(([, { thread }]) => thread.busy)
        .map(([threadId, { description }]) => ({ taskId: subagentId(threadId), description })),
    ];
  }

  async stopTask(taskId: string): Promise<void> {
    for (const thread of this.#threads()) {
      if (thread.subagent === taskId) return this.#halt(thread);
      const { threadId } = thread;
      const { processId } =
        thread.backgroundCommands().find((task) => task.taskId === taskId) ?? {};
      if (!processId) continue;
      this.#listener.emit({ ...endFact(taskId, 'interrupted'), subagent: thread.subagent });
      await this.#server.request('thread/backgroundTerminals/terminate', { threadId, processId });
    }
  }

  /** Resolves once Codex has unloaded every thread, and so will write no more. */
  async unload(): Promise<void> {
    this.#ending = true;
    // Codex can miss an interrupt, and the shared server cannot be killed for one session.
    do await Promise.all(this.#threads().map((thread) => this.#halt(thread)));
    while (!(await within(REPLY_MS, this.root.idle())) && this.#server.holds(this.root.threadId));
    // A map's iterator also visits the children that are adopted meanwhile.
    for (const { thread } of this.#children.values()) await this.#unloadOne(thread);
    await this.#unloadOne(this.root);
  }

  release(): void {
    for (const { threadId } of this.#threads()) this.#server.release(threadId);
  }

  async #unloadOne(thread: Thread): Promise<void> {
    await thread.idle();
    const { threadId } = thread;
    const { status } = await this.#server.request('thread/unsubscribe', { threadId });
    if (status === 'unsubscribed') await thread.closed.promise;
  }

  /** An interrupt alone leaves commands and subagents running. */
  async #halt(thread: Thread): Promise<void> {
    const { threadId, turnId } = thread;
    thread.halting = thread.busy;
    const commands = [...thread.openItems].filter(([, item]) => item.type === 'commandExecution');
    // The turn may end by itself first, which is as good.
    if (turnId)
      await within(REPLY_MS, this.#server.request('turn/interrupt', { threadId, turnId }));
    for (const [id] of commands) {
      this.#listener.emit({ ...endFact(id, 'interrupted'), subagent: thread.subagent });
    }
    if (turnId || commands.length > 0) {
      await within(
        REPLY_MS,
        this.#server.request('thread/backgroundTerminals/clean', { threadId }),
      );
    }
  }

  #threads(): Thread[] {
    return [this.root, ...[...this.#children.values()].map(({ thread }) => thread)];
  }

  #claim(thread: Thread): void {
    this.#server.claim(thread.threadId, (frame) => {
      if (frame.id === undefined) this.#notified(thread, frame);
      else void this.#answer(thread, frame);
    });
  }

  #notified(thread: Thread, notification: Notification): void {
    const { method, params } = notification;
    const child = this.#children.get(thread.threadId);
    const facts = thread.follow(notification);
    // The run hears first, so that its phase is right by the time a row is reported.
    if (!child) this.#onRoot(notification);
    for (const event of [...thread.toolTimes.follow(notification), ...facts])
      this.#listener.emit(event);

    if (method === 'thread/closed') thread.closed.resolve();
    if (method === 'serverRequest/resolved') this.#requests.get(params.requestId)?.abort();
    if (method === 'item/completed') this.#adopt(thread, params.item);
    if (method === 'turn/started' && !thread.toolTimes.path) void this.#findRollout(thread);
    if (method === 'turn/started' && (this.#ending || thread.halting)) void this.#halt(thread);
    if (method === 'turn/completed' && child) this.#finish(child, params.turn);
    if (!method.endsWith('elta')) this.#listener.emit({ type: 'changed' });
  }

  async #findRollout({ threadId, toolTimes }: Thread): Promise<void> {
    const read = await this.#server.request('thread/read', { threadId }).catch(() => undefined);
    toolTimes.path = read?.thread.path ?? undefined;
  }

  #adopt(parent: Thread, item: Item): void {
    for (const { threadId, description, busy } of childrenIn(item)) {
      if (this.#children.has(threadId) || threadId === this.root.threadId) continue;
      const thread = new Thread(threadId, subagentId(threadId));
      if (busy) thread.expectTurn();
      this.#children.set(threadId, { thread, parent, description });
      this.#claim(thread);
    }
  }

  #finish(child: Child, { status, items = [] }: Turn): void {
    const answer = items.findLast((item) => item.type === 'agentMessage')?.text;
    const ended = endFact(subagentId(child.thread.threadId), statusOf(status) ?? 'done', answer);
    this.#listener.emit({ ...ended, subagent: child.parent.subagent });
  }

  async #answer(thread: Thread, request: Extract<Frame, { id: number }>): Promise<void> {
    const waiting = new AbortController();
    this.#requests.set(request.id, waiting);
    const asker = { listener: this.#listener, signal: waiting.signal, subagent: thread.subagent };
    const result = await answerRequest(request, thread, asker).catch((error: unknown) => {
      log.warn('Could not read a request from Codex', { method: request.method, error });
    });
    this.#requests.delete(request.id);
    if (!waiting.signal.aborted) this.#server.respond(request.id, result ?? undefined);
  }
}

function childrenIn(item: Item): { threadId: string; description: string; busy: boolean }[] {
  if (item.type === 'subAgentActivity') {
    const description = titleOfAgent(item.agentPath);
    return [{ threadId: item.agentThreadId, description, busy: item.kind === 'started' }];
  }
  if (item.type !== 'collabAgentToolCall') return [];
  const [description, busy] = [item.prompt ?? 'Subagent', item.tool === 'spawnAgent'];
  return item.receiverThreadIds.map((threadId) => ({ threadId, description, busy }));
}
