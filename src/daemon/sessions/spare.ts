import type { Engine, Run, RunEvent, RunListener, RunSpec } from '../../engines/engine.ts';

const KEEP_MS = 60_000;

export interface Launch {
  engine: Engine;
  spec: RunSpec;
  /** Of the session's timeline: an engine that loaded less would fork the conversation. */
  epoch: number;
}

interface Held {
  key: string;
  resume: string | undefined;
  run: Run;
  events: RunEvent[];
  listener?: RunListener;
  expiry: NodeJS.Timeout;
}

/** Starts runs, and keeps at most one that was started early, while a person types. */
export class Spare {
  #held: Held | undefined;
  /** Two runs must never hold one conversation, so nothing starts while a spare lets go. */
  #dropped: Promise<unknown> = Promise.resolve();

  /** `wanted` is asked at the last moment, since the message may have come meanwhile. */
  async prepare(launch: Launch, wanted: () => boolean): Promise<void> {
    const key = keyOf(launch);
    if (this.#held?.key === key) return void this.#held.expiry.refresh();
    await this.drop();
    if (this.#held || !wanted()) return;
    const held: Held = {
      key,
      resume: launch.spec.resume,
      events: [],
      expiry: setTimeout(() => void this.drop(), KEEP_MS),
      run: launch.engine.open(launch.spec, {
        isProved: (operationId) => held.listener?.isProved(operationId) === true,
        useTool: async (use, signal) =>
          held.listener?.useTool(use, signal) ?? { text: 'No run has begun.', failed: true },
        ask: async (ask, signal) => held.listener?.ask(ask, signal),
        emit: (event) => {
          if (held.listener) held.listener.emit(event);
          else if (event.type === 'ended') void (this.#held === held && this.drop());
          else held.events.push(event);
        },
      }),
    };
    this.#held = held;
  }

  /** Gives `start` the spare if it fits, or else a new run, before any of its events. */
  async launch(launch: Launch, listener: RunListener, start: (run: Run) => void): Promise<void> {
    const held = this.#held;
    if (held?.key === keyOf(launch)) {
      clearTimeout(held.expiry);
      this.#held = undefined;
      held.listener = listener;
      start(held.run);
      for (const event of held.events) listener.emit(event);
      return;
    }
    if (launch.spec.resume)
      await (held?.resume === launch.spec.resume ? this.drop() : this.#dropped);
    start(launch.engine.open(launch.spec, listener));
  }

  async drop(): Promise<void> {
    const held = this.#held;
    this.#held = undefined;
    clearTimeout(held?.expiry);
    this.#dropped = Promise.all([this.#dropped, held?.run.close()]).then(() => undefined);
    await this.#dropped;
  }
}

function keyOf({ engine, spec, epoch }: Launch): string {
  const { cwd, trusted, resume, settings, account, tools } = spec;
  const { level, model, effort } = settings;
  const history = resume && [resume, epoch];
  return JSON.stringify([
    engine.info.engine,
    cwd,
    trusted,
    level,
    model,
    effort,
    history,
    account?.accountId,
    tools?.map(({ name }) => name),
  ]);
}
