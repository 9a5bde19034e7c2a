import { randomUUID, type UUID } from 'node:crypto';
import { setImmediate as yieldToEvents } from 'node:timers/promises';
import type { EffortLevel, PermissionResult } from '@anthropic-ai/claude-agent-sdk/core';
import { log } from '../../platform/log.ts';
import type { Limit } from '../../protocol/accounts.ts';
import type { Level, Settings } from '../../protocol/engines.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { Task } from '../../protocol/sessions.ts';
import { elicit, type Elicitation, type Elicited } from '../asking.ts';
import { within } from '../deadline.ts';
import type { Outgoing, Phase, Run, RunListener, RunSpec } from '../engine.ts';
import { noticeFact } from '../facts.ts';
import { endedBy } from '../failures.ts';
import type { EngineMessage, HookedCall, HostAsk } from './host-messages.ts';
import type { Host, HostListener } from './host.ts';
import { LiveRows } from './live-rows.ts';
import { MODES } from './options.ts';
import { askPermission } from './permissions.ts';
import { guardCommand } from './secrecy.ts';
import { Tasks } from './tasks.ts';
import { ToolTimes } from './tool-times.ts';
import { Turns } from './turns.ts';
import { limitsOf } from './usage.ts';

const INTERRUPT_MS = 1500;

export interface HostStarter {
  start(sessionId: string, listener: HostListener): Promise<Host>;
  /** Resolves once it can take a message. */
  ready(host: Host): Promise<unknown>;
  reportLimits(limits: Limit[]): void;
  secretPaths: Promise<string[]>;
}

/** One agent host, from its start until Claude has nothing left to do. */
export class ClaudeRun implements Run {
  level: Level;
  readonly #listener: RunListener;
  readonly #cwd: string;
  readonly #starter: HostStarter;
  readonly #starting: Promise<Host>;
  readonly #rows = new LiveRows();
  readonly #turns: Turns;
  readonly #tasks: Tasks;
  readonly #toolTimes: ToolTimes;
  readonly #interrupted = Promise.withResolvers<void>();
  /** Set while it can take messages. */
  #host: Host | undefined;
  #sessionId: string;
  #settings: Settings;
  #levelAfterPlan: Level = 'edit';
  #asksForPlanMode = false;
  #lastAnswer: Extract<EngineMessage, { type: 'assistant' }>['message'] | undefined;
  #closing = false;

  constructor(starter: HostStarter, spec: RunSpec, listener: RunListener) {
    this.level = spec.settings.level;
    this.#listener = listener;
    this.#cwd = spec.cwd;
    this.#starter = starter;
    this.#settings = spec.settings;
    // A new id for each try: a crash can leave a stub that blocks the last one.
    this.#sessionId = spec.resume ?? randomUUID();
    this.#turns = new Turns(listener);
    this.#toolTimes = new ToolTimes(listener);
    this.#tasks = new Tasks(
      () => this.#host,
      (callId, fact) => listener.emit({ ...fact, subagent: this.#rows.callerOf(callId) }),
    );
    this.#starting = starter.start(this.#sessionId, {
      message: (message) => this.#receive(message),
      ask: (ask, signal) => this.#answer(ask, signal),
    });
    this.#live(starter).catch((error: unknown) => listener.emit(endedBy(error)));
  }

  get phase(): Phase {
    return this.#host ? this.#turns.phase(this.tasks.length > 0) : 'busy';
  }

  get tasks(): Task[] {
    return this.#tasks.background;
  }

  send(message: Outgoing): void {
    const { operationId, text, images } = message;
    const blocks = [
      ...images.map(({ mediaType, data }) => {
        return { type: 'image', source: { type: 'base64', media_type: mediaType, data } } as const;
      }),
      ...(text.trim() ? [{ type: 'text', text } as const] : []),
    ];
    this.#turns.sent(message);
    this.#host?.send({
      type: 'user',
      uuid: operationId as UUID,
      parent_tool_use_id: null,
      message: { role: 'user', content: images.length > 0 ? blocks : text },
    });
  }

  configure(settings: Settings): void {
    const before = this.#settings;
    this.#settings = settings;
    if (this.#host) this.#apply(this.#host, before);
  }

  async stopTask(taskId: string): Promise<void> {
    await this.#host?.control('stopTask', taskId);
  }

  async close(): Promise<{ released: boolean }> {
    const isQuiet = this.phase === 'quiet';
    this.#closing = true;
    this.#tasks.close();
    if (this.#host && this.#turns.inTurn) {
      // Only an interrupt makes Claude keep the text that was streaming.
      const asked = this.#host.control('interrupt', { cancelQueued: true });
      await within(INTERRUPT_MS, Promise.all([asked, this.#interrupted.promise]));
    }
    const host = await this.#starting.catch(() => undefined);
    await (isQuiet ? host?.finish() : host?.kill());
    this.#turns.close();
    return { released: true };
  }

  async #live(starter: HostStarter): Promise<never> {
    const launchedWith = this.#settings;
    const host = await this.#starting;
    await starter.ready(host);
    this.#host = host;
    this.#apply(host, launchedWith);
    this.#listener.emit({ type: 'segment', engineSessionId: this.#sessionId });
    const death = await host.exited;
    this.#host = undefined;
    throw death;
  }

  #apply(host: Host, before: Settings): void {
    const { level, model, effort } = this.#settings;
    const changes: Promise<void>[] = [];
    if (model !== before.model) changes.push(host.control('setModel', model ?? 'default'));
    if (effort !== before.effort) {
      changes.push(
        host.control('applyFlagSettings', { effortLevel: effort as EffortLevel | null }),
      );
    }
    Promise.all(changes).catch((error: unknown) => {
      if (!this.#closing) this.#listener.emit(noticeFact(randomUUID(), 'error', messageOf(error)));
    });
    if (level === before.level) return;
    // Claude refuses `never-ask` unless it was launched for it. Then the next run has it.
    void Promise.allSettled([host.control('setPermissionMode', MODES[level])]).then(([outcome]) => {
      if (outcome.status === 'fulfilled') this.level = level;
      this.#listener.emit({ type: 'changed' });
    });
  }

  #receive(message: EngineMessage): void {
    try {
      if (message.type === 'system') this.#news(message);
      if (message.type === 'assistant') this.#asksForPlanMode ||= asksForPlanMode(message);
      if (message.type === 'result' && this.#closing) this.#interrupted.resolve();
      this.#toolTimes.follow(message);
      this.#turns.follow(message);
      this.#gauge(message);
      if (message.type === 'rate_limit_event')
        this.#starter.reportLimits(limitsOf(message.rate_limit_info));
      for (const event of this.#rows.follow(message)) this.#listener.emit(event);
      if (message.type !== 'stream_event') this.#listener.emit({ type: 'changed' });
    } catch (error) {
      log.warn('Skipped a message from Claude', { error });
    }
  }

  /** An answer says how much context it used, and only the turn's result how much there is. */
  #gauge(message: EngineMessage): void {
    if (message.type === 'assistant' && !message.parent_tool_use_id && !message.error)
      this.#lastAnswer = message.message;
    if (message.type !== 'result' || !this.#lastAnswer) return;
    const { model, usage } = this.#lastAnswer;
    const used =
      usage.input_tokens +
      (usage.cache_read_input_tokens ?? 0) +
      (usage.cache_creation_input_tokens ?? 0) +
      usage.output_tokens;
    const size = Object.entries(message.modelUsage).findLast(([name]) =>
      name.startsWith(model),
    )?.[1].contextWindow;
    if (size) this.#listener.emit({ type: 'context', used, size });
  }

  #news(message: Extract<EngineMessage, { type: 'system' }>): void {
    this.#tasks.follow(message);
    if (message.subtype === 'init' && message.session_id !== this.#sessionId) {
      this.#sessionId = message.session_id;
      this.#listener.emit({ type: 'segment', engineSessionId: this.#sessionId });
    }
    if (
      message.subtype === 'status' &&
      message.permissionMode === 'plan' &&
      this.#asksForPlanMode
    ) {
      this.#asksForPlanMode = false;
      if (this.level !== 'read-only') this.#levelAfterPlan = this.level;
      this.#moveTo('read-only');
    }
  }

  async #answer(ask: HostAsk, signal: AbortSignal): Promise<PermissionResult | Elicited | object> {
    if (ask.kind === 'proceed') {
      await this.#beforeTool(ask.call);
      const secretPaths = await this.#starter.secretPaths;
      return guardCommand(ask.command, { cwd: this.#cwd, level: this.level, secretPaths });
    }
    if (ask.kind === 'ended') {
      this.#toolTimes.end(ask.ids);
      // The daemon sees what the tools wrote before Claude can change it again.
      return yieldToEvents({});
    }
    if (ask.kind === 'use')
      return this.#listener.useTool(
        { ...ask, subagent: this.#rows.callerOf(ask.rowId ?? '') },
        signal,
      );
    // The daemon guards its own tools, for both engines alike.
    if (ask.kind === 'tool' && ask.mcpServer?.source === 'sdk')
      return { behavior: 'allow', updatedInput: ask.input };
    const subagent = ask.kind === 'tool' ? this.#tasks.callOf(ask.agentID) : undefined;
    const asker = { listener: this.#listener, signal, subagent };
    if (ask.kind === 'elicitation') return elicit(asker, ask as Elicitation);
    const result = await askPermission(asker, ask, this.#cwd);
    if (ask.name !== 'ExitPlanMode' || result.behavior === 'deny') return result;
    this.#moveTo(this.level === 'read-only' ? this.#levelAfterPlan : this.level);
    const mode = MODES[this.level];
    return { ...result, updatedPermissions: [{ type: 'setMode', mode, destination: 'session' }] };
  }

  async #beforeTool(call: HookedCall): Promise<void> {
    await this.#turns.untilProved();
    // The news of a file that someone saved a moment ago may still be waiting to be read.
    await yieldToEvents();
    this.#toolTimes.start(call, this.#tasks.callOf(call.agentId));
  }

  #moveTo(level: Level): void {
    this.level = level;
    this.#settings = { ...this.#settings, level };
    this.#listener.emit({ type: 'level', level });
  }
}

function asksForPlanMode({ message }: Extract<EngineMessage, { type: 'assistant' }>): boolean {
  return message.content.some(
    (block) => block.type === 'tool_use' && block.name === 'EnterPlanMode',
  );
}
