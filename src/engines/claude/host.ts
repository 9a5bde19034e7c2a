import { join } from 'node:path';
import type { Options, SDKUserMessage } from '@anthropic-ai/claude-agent-sdk/core';
import { spawnOwned, type OwnedProcess } from '../../platform/processes.ts';
import { within } from '../deadline.ts';
import type { ToolSpec } from '../engine.ts';
import { lastWords } from '../failures.ts';
import type { Controls, EngineMessage, FromHost, HostAsk, Ready, ToHost } from './host-messages.ts';

const EXIT_MS = 3000;

export interface HostListener {
  message(message: EngineMessage): void;
  ask(ask: HostAsk, signal: AbortSignal): Promise<unknown>;
}

export interface HostLaunch {
  owner: string;
  env: NodeJS.ProcessEnv;
  options: Options;
  tools: ToolSpec[];
}

/** The daemon's handle on one agent host and the engine inside it. */
export class Host {
  /** Rejects if it ends first. */
  readonly ready: Promise<Ready>;
  /** Resolves, once it has exited, with what to say if that was not asked for. */
  readonly exited: Promise<Error>;
  readonly #process: OwnedProcess;
  readonly #controls = new Map<number, PromiseWithResolvers<unknown>>();
  readonly #asks = new Map<number, AbortController>();
  #lastControl = 0;
  #failure = '';

  constructor({ owner, env, options, tools }: HostLaunch, listener?: HostListener) {
    const script = join(import.meta.dirname, 'agent-host.js');
    const stdio = ['ignore', 'ignore', 'pipe', 'ipc'] as const;
    this.#process = spawnOwned(owner, process.execPath, [script], { env, stdio: [...stdio] });
    const ready = Promise.withResolvers<Ready>();
    let complaints = '';
    this.#process.child.stderr
      ?.setEncoding('utf8')
      .on('data', (text: string) => (complaints = text));
    this.#process.child.on('message', (message: FromHost) => {
      if (message.type === 'ready') ready.resolve(message);
      else this.#receive(message, listener);
    });
    this.ready = ready.promise;
    this.exited = this.#process.exited.then(({ code, signal, error }) => {
      const how = this.#failure || (signal ?? error?.message ?? code);
      const death = new Error(`Claude ended unexpectedly (${how}).${lastWords(complaints)}`);
      for (const { reject } of [ready, ...this.#controls.values()]) reject(death);
      return death;
    });
    this.#post({ type: 'start', options, tools });
  }

  send(message: SDKUserMessage): void {
    this.#post({ type: 'send', message });
  }

  control<M extends keyof Controls>(
    method: M,
    ...args: Parameters<Controls[M]>
  ): ReturnType<Controls[M]> {
    const reply = Promise.withResolvers<unknown>();
    this.#controls.set(++this.#lastControl, reply);
    this.#post({ type: 'control', id: this.#lastControl, method, args });
    return reply.promise as ReturnType<Controls[M]>;
  }

  /** Lets an idle engine exit by itself, and spares what it has purposely left running. */
  async finish(): Promise<void> {
    this.#post({ type: 'end' });
    const exited = await within(EXIT_MS, this.exited);
    if (!exited || this.#process.child.exitCode !== 0) await this.kill();
  }

  /** Ends the host, its engine and all their commands. */
  kill(): Promise<void> {
    return this.#process.end();
  }

  #post(message: ToHost): void {
    // A host that cannot be reached has exited, which is reported through `exited`.
    this.#process.child.send(message, () => undefined);
  }

  #receive(
    message: Exclude<FromHost, { type: 'ready' }>,
    listener: HostListener | undefined,
  ): void {
    switch (message.type) {
      case 'message':
        return listener?.message(message.message);
      case 'failed':
        this.#failure = message.message;
        return;
      case 'controlled': {
        const reply = this.#controls.get(message.id);
        this.#controls.delete(message.id);
        return message.error
          ? reply?.reject(new Error(message.error))
          : reply?.resolve(message.result);
      }
      case 'withdrawn':
        return this.#asks.get(message.id)?.abort();
      case 'ask': {
        const { id } = message;
        const waiting = new AbortController();
        this.#asks.set(id, waiting);
        return void listener?.ask(message.ask, waiting.signal).then((answer) => {
          this.#asks.delete(id);
          this.#post({ type: 'answer', id, answer });
        });
      }
    }
  }
}
