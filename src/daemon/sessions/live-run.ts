import { randomUUID } from 'node:crypto';
import type { Ask, Run, RunEvent, RunListener, ToolOutput, ToolUse } from '../../engines/engine.ts';
import { log } from '../../platform/log.ts';
import type { Answer } from '../../protocol/approvals.ts';
import type { Level } from '../../protocol/engines.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { OutboxEntry } from '../../protocol/messages.ts';
import type { Problem } from '../../protocol/sessions.ts';
import { isClear, slashCommand } from '../../protocol/slash-commands.ts';
import { withAnswer } from '../approvals/answered-row.ts';
import type { Approvals } from '../approvals/approvals.ts';
import { nextToSend } from '../outbox/decisions.ts';
import { readImage } from '../outbox/images.ts';
import { Pacer } from '../timeline/pacer.ts';
import type { Conversation } from './conversation.ts';
import { TurnMarks } from './turn-marks.ts';

/** The run in which a tool is called. */
export interface Caller {
  conversation: Conversation;
  /** The one in force. */
  level: Level;
  ask(ask: Ask): Promise<Answer | undefined>;
  signal: AbortSignal;
}

export type RunTool = (use: ToolUse, caller: Caller) => Promise<ToolOutput>;

export type Ending =
  | { cause: 'quiet' | 'stopped' | 'quit' }
  /** An earlier daemon died during it. */
  | { cause: 'lost' }
  /** Another try may work. */
  | { cause: 'crashed'; message: string }
  /** Nothing can be sent until the person has done something about it. */
  | { cause: 'blocked'; problem: Problem };

/** The daemon's side of one run: it feeds the engine from the outbox and records what comes back. */
export class LiveRun implements RunListener {
  run: Run | undefined;
  /** The engine has reported a row, so it has the conversation loaded. */
  hasBegun = false;
  readonly #conversation: Conversation;
  readonly #approvals: Approvals;
  readonly #runTool: RunTool;
  readonly #changed: () => void;
  readonly #pacer: Pacer;
  readonly #ending = Promise.withResolvers<Ending>();
  readonly #over = new AbortController();
  readonly marks: TurnMarks;
  #closed = false;

  constructor(
    conversation: Conversation,
    { approvals, runTool }: { approvals: Approvals; runTool: RunTool },
    changed: () => void,
  ) {
    this.#runTool = runTool;
    this.#conversation = conversation;
    this.#approvals = approvals;
    this.#changed = changed;
    this.marks = new TurnMarks(conversation, () => {
      this.pump();
      changed();
    });
    this.#pacer = new Pacer((fact) => this.#guard(() => conversation.apply(fact)));
  }

  /** The first reason to end is the one that counts. Nothing is sent or approved after it. */
  end(ending: Ending): void {
    this.#ending.resolve(ending);
    this.#over.abort();
  }

  /** Waits for a reason to end, then for the engine to let go. */
  async finish(): Promise<{ ending: Ending; released: boolean }> {
    const ending = await this.#ending.promise;
    this.#pacer.flush();
    if (ending.cause !== 'quiet') this.#guard(() => this.#conversation.timelines.interrupt());
    const { released } = (await this.run?.close()) ?? { released: true };
    this.#pacer.flush();
    this.#closed = true;
    await this.marks.settled();
    return { ending, released };
  }

  /** Sends what the engine can take now, and ends the run once there is nothing left to do. */
  pump(): void {
    this.#guard(() => {
      for (let next = this.#next(); next; next = this.#next()) {
        if (this.run?.phase !== 'turn' && !this.marks.isReadyFor(next.operationId)) return;
        this.#dispatch(next);
      }
      if (this.run?.phase === 'quiet') this.end({ cause: 'quiet' });
    });
  }

  emit(event: RunEvent): void {
    if (this.#closed) return;
    if (event.type === 'append') return this.#pacer.add(event);
    this.#guard(() => this.#handle(event));
    this.pump();
    this.#changed();
  }

  useTool(use: ToolUse, signal: AbortSignal): Promise<ToolOutput> {
    const either = AbortSignal.any([signal, this.#over.signal]);
    const { rowId, subagent } = use;
    const ask = (request: Ask): Promise<Answer | undefined> =>
      this.ask({ ...request, rowId, subagent }, either);
    return this.#runTool(use, {
      conversation: this.#conversation,
      level: this.run?.level ?? 'read-only',
      ask,
      signal: either,
    });
  }

  isProved(operationId: string): boolean {
    return this.#conversation.outbox.find(operationId)?.state === 'delivered';
  }

  async ask({ subagent, rule, ...ask }: Ask, signal: AbortSignal): Promise<Answer | undefined> {
    const { sessionId, record, stores, timelines } = this.#conversation;
    const asking = {
      ...ask,
      sessionId,
      cwd: record.cwd,
      askedBy: subagent && (timelines.subagentRow(subagent)?.title ?? 'A subagent'),
      // A rule saved at another level must not write here unasked.
      rule: record.level === 'read-only' ? undefined : rule,
    };
    const answered = await stores.checkpoints.whileAsking(record, { ...ask, subagent }, () =>
      this.#approvals
        .ask(asking, AbortSignal.any([signal, this.#over.signal]))
        .catch((error: unknown) => this.#fail(error)),
    );
    if (answered && ask.rowId) {
      this.emit({
        type: 'amend',
        subagent,
        id: ask.rowId,
        amend: (row) => withAnswer(row, answered),
      });
    }
    return answered;
  }

  #next(): OutboxEntry | undefined {
    if (!this.run || this.#over.signal.aborted) return undefined;
    const { phase, level } = this.run;
    const { outbox, record } = this.#conversation;
    const next = nextToSend(outbox.entries(), phase);
    if (!next || isClear(next.text)) return undefined;
    if (phase === 'quiet' && level !== record.level) return undefined;
    // A command takes a turn of its own.
    return phase === 'turn' && slashCommand(next.text) ? undefined : next;
  }

  #dispatch({ queueId, operationId, text, images }: OutboxEntry): void {
    const { outbox, stores, sessionId } = this.#conversation;
    const attached = images.map(({ imageId }) => readImage([stores.appdata], sessionId, imageId));
    stores.appdata.transaction(() => {
      outbox.mark(queueId, 'dispatched');
      this.#conversation.update({ running: true, problem: null, rewind: null, retryAt: null });
    });
    this.run?.send({ operationId, text, images: attached });
  }

  #handle(event: RunEvent): void {
    const conversation = this.#conversation;
    const { outbox } = conversation;
    switch (event.type) {
      case 'row':
        this.hasBegun = true;
        return this.#pacer.add(event);
      case 'amend':
      case 'append':
      case 'withdraw':
        return this.#pacer.add(event);
      case 'changed':
        return;
      case 'tool-started':
      case 'tool-ended':
        return conversation.stores.checkpoints.follow(conversation.record, event);
      case 'segment':
        return conversation.bindSegment(event.engineSessionId);
      case 'taken':
        return conversation.timelines.of().reserve(event.operationId);
      case 'recorded':
        this.#pacer.flush();
        return conversation.history.readNow();
      case 'executed':
      case 'refused':
      case 'returned': {
        const entry = outbox.find(event.operationId);
        if (entry?.state !== 'dispatched') return;
        if (event.type === 'executed') return conversation.deliver(entry);
        if (event.type === 'returned') return outbox.mark(entry.queueId, 'stored');
        return outbox.mark(entry.queueId, 'refused', event.reason);
      }
      case 'follow-up':
        return void outbox.add({ operationId: randomUUID(), ...event, images: [], queue: false });
      case 'context':
        return conversation.update({ context: { used: event.used, size: event.size } });
      case 'level':
        return conversation.update({ level: event.level });
      case 'turn-failed':
        if (event.problem.code !== 'engine-failed') outbox.setHeld(true);
        return conversation.update({ problem: event.problem });
      case 'ended': {
        const { problem: code, message } = event;
        return this.end(
          code ? { cause: 'blocked', problem: { code, message } } : { cause: 'crashed', message },
        );
      }
    }
  }

  /** A run whose rows cannot be stored ends. The daemon and its other sessions go on. */
  #guard(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.#fail(error);
    }
  }

  #fail(error: unknown): undefined {
    log.error('A run could not be stored', { sessionId: this.#conversation.sessionId, error });
    this.end({ cause: 'blocked', problem: { code: 'storage', message: messageOf(error) } });
  }
}
