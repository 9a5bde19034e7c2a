import type { Level, Settings } from '../../protocol/engines.ts';
import type { Problem, Task } from '../../protocol/sessions.ts';
import { slashCommand } from '../../protocol/slash-commands.ts';
import { within } from '../deadline.ts';
import type { Outgoing, Phase, Run, RunListener, RunSpec } from '../engine.ts';
import { textOf } from '../facts.ts';
import { endedBy } from '../failures.ts';
import { turnAccess, type Sandbox } from './access.ts';
import { Rejection, type AppServer } from './app-server.ts';
import { Family } from './family.ts';
import type { Item, Notification, Turn, TurnError } from './frames.ts';
import { rowId } from './items.ts';

const UNLOAD_MS = 5000;

interface Opened {
  server: AppServer;
  threadId: string;
  sandbox: Sandbox;
  /** For what the session's settings leave open. */
  defaults: { model: string; effort: string | null | undefined };
}

export type OpenThread = () => Promise<Opened>;

interface Loaded extends Opened {
  family: Family;
  stopWatching(): void;
}

/** One thread, from being loaded into the shared app-server until it is unloaded. */
export class CodexRun implements Run {
  readonly #listener: RunListener;
  readonly #loading: Promise<void>;
  #lastSent: Promise<void> | undefined;
  #loaded: Loaded | undefined;
  #settings: Settings;
  #turnLevel: Level;
  /** Messages that Codex has not recorded yet, in order, with the turn that took each. */
  readonly #unrecorded = new Map<string, string | undefined>();
  /** The message that opens a turn. Nothing may join before it is recorded. */
  #opener: string | undefined;
  #compaction: string | undefined;
  #lastTurnId: string | undefined;
  #planning = false;
  #plan: { rowId: string; text: string } | undefined;
  #review: AbortController | undefined;

  constructor(openThread: OpenThread, spec: RunSpec, listener: RunListener) {
    this.#listener = listener;
    this.#settings = spec.settings;
    this.#turnLevel = spec.settings.level;
    this.#loading = this.#load(openThread).catch((error: unknown) => listener.emit(endedBy(error)));
  }

  get phase(): Phase {
    if (!this.#loaded || this.#opener || this.#compaction) return 'busy';
    if (this.#loaded.family.root.turnId) return 'turn';
    if (this.#unrecorded.size > 0 || this.#loaded.family.root.busy) return 'busy';
    return this.#review || this.tasks.length > 0 ? 'background' : 'quiet';
  }

  get tasks(): Task[] {
    return this.#loaded?.family.tasks ?? [];
  }

  /** A running turn keeps the level that it started with. */
  get level(): Level {
    return this.#loaded?.family.root.turnId ? this.#turnLevel : this.#settings.level;
  }

  configure(settings: Settings): void {
    this.#settings = settings;
  }

  send(message: Outgoing): void {
    if (!this.#loaded) return;
    const { operationId, text } = message;
    this.#review?.abort();
    const sent =
      slashCommand(text)?.name === 'compact'
        ? this.#compact(this.#loaded, operationId)
        : this.#startTurn(this.#loaded, message);
    this.#lastSent = sent.catch((error: unknown) => {
      // If Codex died instead, only its transcript can say what it did.
      if (error instanceof Rejection) this.#refuse(operationId, error.message);
    });
  }

  async stopTask(taskId: string): Promise<void> {
    await this.#loaded?.family.stopTask(taskId);
  }

  async close(): Promise<{ released: boolean }> {
    const unloading = this.#loading.then(async () => {
      if (!this.#loaded) return;
      const { server, family } = this.#loaded;
      await this.#lastSent;
      await Promise.race([family.unload().catch(() => server.ended), server.ended]);
      this.#loaded.stopWatching();
      family.release();
    });
    if (await within(UNLOAD_MS, unloading)) return { released: true };
    // A thread that is still loading has been sent nothing.
    if (!this.#loaded) return { released: true };
    const { server, family } = this.#loaded;
    family.release();
    return { released: await server.retire() };
  }

  async #load(openThread: OpenThread): Promise<void> {
    const opened = await openThread();
    const { server, threadId: engineSessionId } = opened;
    const family = new Family(server, engineSessionId, this.#listener, (n) => this.#notified(n));
    const stopWatching = server.onDeath((error) => this.#listener.emit(endedBy(error)));
    this.#loaded = { ...opened, family, stopWatching };
    this.#listener.emit({ type: 'segment', engineSessionId });
  }

  async #compact({ server, family }: Loaded, operationId: string): Promise<void> {
    this.#compaction = operationId;
    await server.request('thread/compact/start', { threadId: family.root.threadId });
    if (this.#compaction) family.root.expectTurn();
  }

  /** During a turn, `turn/start` joins it. Unlike `turn/steer`, it cannot miss the turn's end. */
  async #startTurn(
    { server, family, defaults, sandbox }: Loaded,
    message: Outgoing,
  ): Promise<void> {
    const { operationId, images } = message;
    const command = slashCommand(message.text);
    const text = (command?.name === 'plan' && command.argument) || message.text;
    const { level, model, effort } = this.#settings;
    this.#planning ||= text !== message.text;
    this.#unrecorded.set(operationId, undefined);
    if (!family.root.turnId) [this.#opener, this.#turnLevel] = [operationId, level];

    const { turn } = await server.request('turn/start', {
      threadId: family.root.threadId,
      clientUserMessageId: operationId,
      input: [
        ...images.map(({ mediaType, data }) => ({
          type: 'image',
          url: `data:${mediaType};base64,${data}`,
        })),
        ...(text ? [{ type: 'text', text }] : []),
      ],
      ...turnAccess(level, sandbox),
      collaborationMode: {
        mode: this.#planning ? 'plan' : 'default',
        settings: {
          model: model ?? defaults.model,
          reasoning_effort: effort ?? defaults.effort,
        },
      },
    });
    if (this.#unrecorded.has(operationId)) this.#unrecorded.set(operationId, turn.id);
    if (turn.id === this.#lastTurnId) this.#forgetLost(turn.id);
    else family.root.expectTurn();
  }

  #notified({ method, params }: Notification): void {
    if (method === 'turn/started' && this.#compaction) {
      this.#listener.emit({ type: 'executed', operationId: this.#compaction });
    }
    // What the sandbox refused has no item, and belongs before this one.
    if (method === 'item/started' && params.item.type !== 'userMessage')
      this.#listener.emit({ type: 'recorded' });
    if (method === 'item/completed') this.#completed(params.item, params.turnId);
    if (method === 'thread/tokenUsage/updated') {
      const { last, modelContextWindow: size } = params.tokenUsage;
      if (size) this.#listener.emit({ type: 'context', used: last.totalTokens, size });
    }
    if (method === 'turn/completed') this.#endTurn(params.turn);
    if (method === 'hook/completed' && params.run.eventName === 'userPromptSubmit') {
      const [oldest] = this.#unrecorded.keys();
      if (!oldest || !['blocked', 'stopped'].includes(params.run.status)) return;
      this.#refuse(oldest, `A hook blocked this message: ${textOf(params.run.entries)}`);
    }
  }

  #completed(item: Item, turnId: string): void {
    if (item.type === 'plan') this.#plan = { rowId: rowId(turnId, item.id), text: item.text };
    if (item.type === 'userMessage' && item.clientId) this.#forget(item.clientId);
  }

  #endTurn({ id, error, status }: Turn): void {
    const [plan, opener] = [this.#plan, this.#opener];
    [this.#lastTurnId, this.#plan, this.#compaction] = [id, undefined, undefined];
    if (plan && status === 'completed') void this.#reviewPlan(plan);
    if (error) this.#listener.emit({ type: 'turn-failed', problem: problemOf(error) });
    if (error && opener && problemOf(error).code === 'engine-failed')
      this.#refuse(opener, error.message);
    this.#forgetLost(id);
  }

  /** What a turn took and had not recorded by its end, Codex has dropped. */
  #forgetLost(turnId: string): void {
    for (const [operationId, takenBy] of this.#unrecorded) {
      if (takenBy !== turnId) continue;
      this.#forget(operationId);
      // Without background work the run ends here, and the transcript has the last word.
      if (this.phase === 'background') this.#listener.emit({ type: 'returned', operationId });
    }
    this.#listener.emit({ type: 'changed' });
  }

  #refuse(operationId: string, reason: string): void {
    this.#forget(operationId);
    this.#listener.emit({ type: 'refused', operationId, reason });
  }

  #forget(operationId: string): void {
    this.#unrecorded.delete(operationId);
    if (this.#opener === operationId) this.#opener = undefined;
    if (this.#compaction === operationId) this.#compaction = undefined;
  }

  /** A plan ends Codex's turn, so the answer to it is the next message. */
  async #reviewPlan(plan: { rowId: string; text: string }): Promise<void> {
    this.#review = new AbortController();
    const ask = { request: { kind: 'plan', text: plan.text }, rowId: plan.rowId } as const;
    const answer = await this.#listener.ask(ask, this.#review.signal);
    this.#review = undefined;
    if (answer && answer.choice !== 'no') this.#planning = false;
    const text = answer && (this.#planning ? answer.reason : 'Implement the plan.');
    this.#listener.emit(text ? { type: 'follow-up', text } : { type: 'changed' });
  }
}

function problemOf({ message, codexErrorInfo }: TurnError): Problem {
  const info = JSON.stringify(codexErrorInfo ?? '');
  if (/unauthorized|"httpStatusCode":401/.test(info)) return { code: 'signed-out', message };
  const isLimit = /LimitExceeded|"httpStatusCode":429/.test(info);
  return { code: isLimit ? 'usage-limit' : 'engine-failed', message };
}
