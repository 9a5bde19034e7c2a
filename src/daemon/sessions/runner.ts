import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Run } from '../../engines/engine.ts';
import { log, logFailure } from '../../platform/log.ts';
import { asReinsError, ReinsError } from '../../protocol/errors.ts';
import type { OutboxEntry } from '../../protocol/messages.ts';
import { Problem } from '../../protocol/sessions.ts';
import { isClear } from '../../protocol/slash-commands.ts';
import type { Approvals } from '../approvals/approvals.ts';
import { nextToSend } from '../outbox/decisions.ts';
import type { Conversation } from './conversation.ts';
import { LiveRun, type Ending, type RunTool } from './live-run.ts';
import type { Launch, Spare } from './spare.ts';

/** The pause before each new try, while runs end without getting a message through. */
const BACK_OFF_MS = [0, 250, 1000, 2000, 4000];

export interface RunnerContext {
  approvals: Approvals;
  runTool: RunTool;
  spare: Spare;
  /** Resolves once nothing that an earlier daemon started is alive. */
  leftoversEnded: Promise<void>;
  /** The sessions that are running now. */
  running(): Conversation[];
  changed(sessionId: string): void;
}

/** Supervises one session: one run after another, until nothing waits to be sent. */
export class Runner {
  /** Why the session is stuck, when that could not be stored. */
  fault: Problem | undefined;
  readonly #conversation: Conversation;
  readonly #context: RunnerContext;
  #driving: Promise<void> | undefined;
  #live: LiveRun | undefined;
  #interruption: 'stopped' | 'quit' | undefined;
  #backOff = new AbortController();
  #occupied = false;
  #runId = '';
  /** How the last run ended, while that could not be stored. */
  #unsettledEnding: Ending | undefined;

  constructor(conversation: Conversation, context: RunnerContext) {
    this.#conversation = conversation;
    this.#context = context;
  }

  /** `occupied` is work of Reins's own, such as a rewind. */
  get activity(): 'working' | 'occupied' | 'stopping' | undefined {
    if (!this.#driving) return undefined;
    return this.#interruption ? 'stopping' : this.#occupied ? 'occupied' : 'working';
  }

  get runId(): string | undefined {
    return this.#driving && this.#runId;
  }

  get run(): Run | undefined {
    return this.#live?.run;
  }

  get isStarting(): boolean {
    return this.#live?.hasBegun === false;
  }

  /** Call after any change to the outbox. */
  wake(): void {
    this.#live?.pump();
    if (!this.#driving && (this.#next() || this.#conversation.record.running)) {
      // Starts in a moment, so that it is known to be driving from its first step on.
      this.#driving = Promise.resolve().then(() => this.#drive());
      this.#runId = randomUUID();
    }
    this.#changed();
  }

  stop(): void {
    try {
      this.#conversation.outbox.setHeld(true);
    } finally {
      if (this.#driving) this.#interrupt('stopped');
      this.#changed();
    }
  }

  /** Does work that no run may overlap. Messages wait for it, and Stop aborts its signal. */
  async occupy<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    if (this.#driving)
      throw new ReinsError(
        'conflict',
        'This session is running. Stop it, or wait until it is idle.',
      );
    [this.#occupied, this.#backOff] = [true, new AbortController()];
    const { signal } = this.#backOff;
    const result = this.#context.spare.drop().then(() => work(signal));
    this.#driving = Promise.allSettled([result]).then(() => {
      [this.#occupied, this.#driving] = [false, undefined];
      if (this.#interruption === 'stopped') this.#interruption = undefined;
      this.wake();
    });
    this.#changed();
    await this.#driving;
    return result;
  }

  /** Starts the set-up of the session's worktree now, without waiting for a message to need it. */
  setUp(): void {
    this.occupy((signal) => this.#conversation.stores.setUps.run(this.#conversation, signal)).catch(
      logFailure('A worktree could not be set up'),
    );
  }

  /** Ends the run. What waits is sent by the next daemon. */
  async quit(): Promise<void> {
    this.#interrupt('quit');
    await this.rested();
  }

  async rested(): Promise<void> {
    await this.#driving;
  }

  async prepare(): Promise<void> {
    if (this.#driving || this.#needsSetUp()) return;
    void this.#conversation.stores.checkpoints.warm(this.#conversation.record.cwd);
    await this.#context.spare.prepare(await this.#launch(), () => !this.#driving);
  }

  #interrupt(cause: 'stopped' | 'quit'): void {
    if (this.#interruption !== 'quit') this.#interruption = cause;
    this.#live?.end({ cause });
    this.#backOff.abort();
  }

  async #drive(): Promise<void> {
    try {
      this.fault = undefined;
      await this.#context.leftoversEnded;
      if (this.#conversation.record.running) await this.#settleEarlierRun();
      let failures = 0;
      for (let next = this.#next(); next; next = this.#next()) {
        if (this.#needsSetUp()) await this.#setUpFirst();
        else if (isClear(next.text)) await this.#conversation.clear(next.queueId);
        else failures = await this.#try(next, failures);
      }
    } catch (error) {
      log.error('A session cannot go on', { sessionId: this.#conversation.sessionId, error });
      this.fault = problemOf(error);
    }
    this.#driving = undefined;
    if (this.#interruption === 'stopped') this.#interruption = undefined;
    this.#changed();
  }

  #needsSetUp(): boolean {
    return this.#conversation.stores.setUps.isNeededIn(this.#conversation.record.cwd);
  }

  async #setUpFirst(): Promise<void> {
    if (this.#interruption === 'stopped') this.#interruption = undefined;
    this.#backOff = new AbortController();
    await this.#conversation.stores.setUps.run(this.#conversation, this.#backOff.signal);
  }

  /** Runs once for a message, and gives the number of runs in a row that have not taken it. */
  async #try({ queueId, operationId }: OutboxEntry, failures: number): Promise<number> {
    const ending = await this.#runOnce(operationId);
    const { state, held } = this.#conversation.outbox.get(queueId);
    if (state !== 'stored' || held || this.#interruption === 'quit') return 0;
    const pause = BACK_OFF_MS[failures];
    if (pause === undefined) {
      const { label } = this.#conversation.engine.info;
      const message = ending.cause === 'crashed' ? ending.message : `${label} takes no messages.`;
      this.#hold({ code: 'engine-failed', message });
      return 0;
    }
    this.#backOff = new AbortController();
    await sleep(pause, undefined, { signal: this.#backOff.signal }).catch(() => undefined);
    return failures + 1;
  }

  async #runOnce(operationId: string): Promise<Ending> {
    const live = new LiveRun(this.#conversation, this.#context, () => this.#changed());
    if (this.#interruption === 'stopped') this.#interruption = undefined;
    this.#live = live;
    // While the engine starts.
    live.marks.isReadyFor(operationId);
    this.#changed();
    try {
      await this.#context.spare.launch(await this.#launch(), live, (run) => (live.run = run));
    } catch (error) {
      live.end({ cause: 'blocked', problem: problemOf(error) });
    }
    const { ending, released } = await live.finish();
    this.#live = undefined;
    this.#unsettledEnding = ending;
    await this.#settle(ending, released);
    return ending;
  }

  /** Its daemon died, or its end could not be stored, as on a full disk. That is over by now. */
  #settleEarlierRun(): Promise<void> {
    const ending = this.#unsettledEnding ?? { cause: 'lost' };
    const isBlocked = ending.cause === 'blocked';
    return this.#settle(
      isBlocked ? { cause: 'crashed', message: ending.problem.message } : ending,
      true,
    );
  }

  async #launch(): Promise<Launch> {
    const { engine, timelines } = this.#conversation;
    const spec = await this.#conversation.runSpec();
    return { engine, spec, epoch: timelines.of().counters.epoch };
  }

  async #settle(ending: Ending, released: boolean): Promise<void> {
    const conversation = this.#conversation;
    const crashed = ending.cause === 'crashed' || ending.cause === 'lost';
    const { running } = conversation.record;
    const cutShort = running && (await conversation.reconcile({ released, crashed }));
    await conversation.stores.checkpoints.endRun(conversation.record);
    if (cutShort && ending.cause !== 'quiet') {
      conversation.notice(
        ending.cause === 'stopped' ? 'stopped' : 'interrupted',
        reasonFor(ending),
      );
    }
    if (ending.cause === 'blocked') this.#hold(ending.problem);
    conversation.update({
      running: false,
      updatedAt: Date.now(),
      unread: running && ending.cause !== 'stopped',
    });
    this.#unsettledEnding = undefined;
  }

  #hold(problem: Problem): void {
    this.#conversation.outbox.setHeld(true);
    this.#conversation.update({ problem });
  }

  #next(): OutboxEntry | undefined {
    if (this.#interruption === 'quit') return undefined;
    return nextToSend(this.#conversation.outbox.entries(), 'quiet');
  }

  #changed(): void {
    this.#context.changed(this.#conversation.sessionId);
  }
}

function reasonFor(ending: Ending): string {
  if (ending.cause === 'stopped') return 'Stopped.';
  if (ending.cause === 'crashed') return `Interrupted. ${ending.message}`;
  if (ending.cause === 'blocked') return `Interrupted. ${ending.problem.message}`;
  return 'Interrupted. Reins ended during this turn.';
}

function problemOf(error: unknown): Problem {
  const { code, message } = asReinsError(error);
  return { code: Problem.shape.code.safeParse(code).data ?? 'engine-failed', message };
}
