import manifest from '../../../package.json' with { type: 'json' };
import { log } from '../../platform/log.ts';
import { spawnOwned, type OwnedProcess } from '../../platform/processes.ts';
import { ReinsError } from '../../protocol/errors.ts';
import { within } from '../deadline.ts';
import { lastWords } from '../failures.ts';
import type { AccountNews, Frame, Requests } from './frames.ts';

const MOST_UNCLAIMED = 2000;
const EXIT_MS = 2000;

/** Codex's own "no" to a request, as against its never having answered. */
export class Rejection extends ReinsError {
  constructor(message: string) {
    super('engine-failed', `Codex refused: ${message}`);
  }
}

interface Reply {
  id: number;
  result?: unknown;
  error?: { message: string };
}

/** One `codex app-server` process, which holds the threads of many sessions. */
export class AppServer {
  /** Resolves once the process and all that it started are gone. */
  readonly ended: Promise<void>;
  onAccountNews: ((news: AccountNews) => void) | undefined;
  readonly #process: OwnedProcess;
  readonly #pending = new Map<number, PromiseWithResolvers<unknown>>();
  readonly #threads = new Map<string, (frame: Frame) => void>();
  /** A subagent's first frames come before the item that says whose child it is. */
  #unclaimed: Frame[] = [];
  readonly #deathListeners = new Set<(error: Error) => void>();
  #lastId = 0;
  #retired = false;
  #death: Error | undefined;

  constructor(binary: string, owner: string, env: NodeJS.ProcessEnv, settings: string[] = []) {
    // A thread that is let go unloads at once, which frees it for a terminal and ends its servers.
    const args = [
      'app-server',
      ...['thread_unload_delay_secs=0', ...settings].flatMap((setting) => ['-c', setting]),
    ];
    this.#process = spawnOwned(owner, binary, args, { env, stdio: 'pipe' });
    const { stdin, stdout, stderr } = this.#process.child;
    let [partial, complaints] = ['', ''];
    stdout?.setEncoding('utf8').on('data', (chunk: string) => {
      const lines = chunk.split('\n');
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? '';
      for (const line of lines) this.#receive(line);
    });
    stderr?.setEncoding('utf8').on('data', (chunk: string) => (complaints = chunk));
    // A broken pipe means that it has exited, which is reported below.
    stdin?.on('error', () => undefined);

    this.ended = this.#process.exited.then(async ({ code, signal, error }) => {
      await this.#process.end();
      const how = signal ? `(${signal}).` : `(${error?.message ?? code}).${lastWords(complaints)}`;
      this.#death = new Error(`Codex ended unexpectedly ${how}`);
      for (const { reject } of this.#pending.values()) reject(this.#death);
      for (const listener of this.#deathListeners) listener(this.#death);
    });
  }

  onDeath(listener: (error: Error) => void): () => void {
    if (this.#death) listener(this.#death);
    this.#deathListeners.add(listener);
    return () => this.#deathListeners.delete(listener);
  }

  async initialize(): Promise<void> {
    await this.request('initialize', {
      clientInfo: { name: 'reins', title: 'Reins', version: manifest.version },
      capabilities: { experimentalApi: true },
    });
    this.#write({ method: 'initialized' });
  }

  request<M extends keyof Requests>(method: M, params: object): Promise<Requests[M]> {
    if (this.#death) return Promise.reject(this.#death);
    const reply = Promise.withResolvers<unknown>();
    this.#pending.set(++this.#lastId, reply);
    this.#write({ id: this.#lastId, method, params });
    return reply.promise as Promise<Requests[M]>;
  }

  /** Answers one of Codex's requests. With no result, says that Reins does not know it. */
  respond(id: Frame['id'], result: object | undefined): void {
    this.#write(result ? { id, result } : { id, error: { code: -32601, message: 'Unsupported' } });
  }

  holds(threadId: string): boolean {
    return this.#threads.has(threadId);
  }

  claim(threadId: string, listener: (frame: Frame) => void): void {
    this.#threads.set(threadId, listener);
    const early = this.#unclaimed.filter((frame) => frame.params?.threadId === threadId);
    this.#unclaimed = this.#unclaimed.filter((frame) => !early.includes(frame));
    // Whatever came before it was last closed belongs to an earlier run.
    const start = early.findLastIndex(({ method }) => method === 'thread/closed') + 1;
    for (const frame of early.slice(start)) listener(frame);
  }

  release(threadId: string): void {
    this.#threads.delete(threadId);
    if (this.#retired && this.#threads.size === 0) void this.close();
  }

  /** For a thread in which nothing has run. */
  async unload(threadId: string): Promise<void> {
    const closed = new Promise((resolve) =>
      this.claim(threadId, ({ method }) => method === 'thread/closed' && resolve(undefined)),
    );
    await within(EXIT_MS, Promise.all([this.request('thread/unsubscribe', { threadId }), closed]));
    this.release(threadId);
  }

  /** Ends it as soon as no session is using it, and says whether that was now. */
  async retire(): Promise<boolean> {
    this.#retired = true;
    if (this.#threads.size > 0) return false;
    await this.close();
    return true;
  }

  async close(): Promise<void> {
    this.#process.child.stdin?.end();
    if (!(await within(EXIT_MS, this.#process.exited))) await this.#process.end();
    await this.ended;
  }

  #write(message: object): void {
    this.#process.child.stdin?.write(`${JSON.stringify(message)}\n`);
  }

  #receive(line: string): void {
    try {
      const message = JSON.parse(line) as Frame | Reply;
      if ('method' in message) this.#route(message);
      else this.#resolve(message);
    } catch (error) {
      log.warn('Skipped a frame from Codex', { error });
    }
  }

  #resolve({ id, result, error }: Reply): void {
    const reply = this.#pending.get(id);
    this.#pending.delete(id);
    if (error) reply?.reject(new Rejection(error.message));
    else reply?.resolve(result);
  }

  #route(frame: Frame): void {
    const threadId = frame.params?.threadId;
    if (!threadId)
      return frame.id === undefined
        ? this.onAccountNews?.(frame as unknown as AccountNews)
        : this.respond(frame.id, undefined);
    const listener = this.#threads.get(threadId);
    if (listener) listener(frame);
    else if (this.#unclaimed.push(frame) > MOST_UNCLAIMED) this.#unclaimed.shift();
  }
}
