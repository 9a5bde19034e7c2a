import { codexBinary } from '../../platform/engine-binaries.ts';
import type { Command, EngineInfo, EngineStatus } from '../../protocol/engines.ts';
import type { Engine, EngineContext, Run, RunListener, RunSpec, Transcripts } from '../engine.ts';
import { findBinary, signedOut, statusAfter } from '../failures.ts';
import { accessAt, threadConfig } from './access.ts';
import { AppServer } from './app-server.ts';
import { codexTranscripts } from './rollouts.ts';
import { CodexRun, type OpenThread } from './run.ts';
import { trustConfig } from './trust.ts';

const info: EngineInfo = {
  engine: 'codex',
  label: 'Codex',
  levels: [
    { level: 'read-only', label: 'Read only', description: 'Asks before it changes anything.' },
    {
      level: 'edit',
      label: 'Full auto',
      description: 'Edits and runs commands in the project. Asks to go outside it or online.',
    },
    {
      level: 'auto',
      label: 'Full access',
      description: 'Runs with no sandbox. Asks only before destructive commands.',
    },
    {
      level: 'never-ask',
      label: 'Never ask',
      description: 'Runs with no sandbox, and skips what it would have asked about.',
    },
  ],
  commands: [
    { name: 'plan', description: 'Work out a plan for review before changing anything' },
    { name: 'compact', description: 'Summarise the conversation to free up context' },
    { name: 'clear', description: 'Start afresh in this session' },
  ],
  signIn: { command: 'npx @openai/codex login', keyName: 'OpenAI API key' },
};

/** Codex, through one long-lived app-server that is started on first use and after a crash. */
export class CodexEngine implements Engine {
  readonly info = info;
  readonly projectFiles = ['.codex/config.toml', '.codex/hooks.json', '.codex/rules', 'AGENTS.md'];
  readonly #context: EngineContext;
  readonly #resuming = new Set<string | undefined>();
  #transcripts: Promise<Transcripts> | undefined;
  #server: Promise<AppServer> | undefined;
  #started: AppServer | undefined;

  constructor(context: EngineContext) {
    this.#context = context;
  }

  binary(): string {
    return findBinary(info.label, 'REINS_CODEX_BIN', codexBinary);
  }

  resumeCommand(threadId: string): string {
    return `codex resume ${threadId}`;
  }

  transcripts(): Promise<Transcripts> {
    this.#transcripts ??= this.#context.environment().then((env) =>
      codexTranscripts(env, {
        holds: (threadId) =>
          this.#resuming.has(threadId) || this.#started?.holds(threadId) === true,
        // Codex has indexes to update, and refuses if a fork still needs the file.
        remove: async (threadId) => {
          await (await this.#running()).request('thread/delete', { threadId });
        },
      }),
    );
    return this.#transcripts;
  }

  async status(): Promise<EngineStatus> {
    try {
      const server = await this.#signedIn();
      const { data } = await server.request('model/list', {});
      const { config: own } = await server.request('config/read', {});
      const defaultModel = own.model ?? data.find(({ isDefault }) => isDefault)?.id ?? '';
      const models = data.map(({ id, displayName, supportedReasoningEfforts }) => ({
        model: id,
        label: displayName,
        efforts: supportedReasoningEfforts.map(({ reasoningEffort }) => reasoningEffort),
      }));
      return { state: 'ready', models, defaultModel };
    } catch (error) {
      return statusAfter(error);
    }
  }

  async useKey(apiKey: string): Promise<void> {
    await (await this.#running()).request('account/login/start', { type: 'apiKey', apiKey });
  }

  async commands({ cwd }: RunSpec): Promise<Command[]> {
    const { data } = await (
      await this.#running()
    ).request('skills/list', { cwds: [cwd], forceReload: true });
    return data
      .flatMap(({ skills }) => skills)
      .filter(({ enabled }) => enabled)
      .map(({ name, description }) => ({ name, description, typed: `$${name}` }));
  }

  async fork(spec: RunSpec, _title: string, beforeTurnId?: string): Promise<string> {
    const { server, threadId } = await this.#openThread(spec, { beforeTurnId });
    await server.unload(threadId);
    return threadId;
  }

  open(spec: RunSpec, listener: RunListener): Run {
    return new CodexRun(() => this.#openThread(spec), spec, listener);
  }

  async close(): Promise<void> {
    const server = await this.#server?.catch(() => undefined);
    await server?.close();
  }

  async #openThread(
    spec: RunSpec,
    fork?: { beforeTurnId: string | undefined },
  ): ReturnType<OpenThread> {
    const server = await this.#signedIn();
    const env = await this.#context.environment();
    const [{ config: own }, trust] = await Promise.all([
      server.request('config/read', {}),
      trustConfig(server, spec, env),
    ]);
    const params = {
      cwd: spec.cwd,
      model: spec.settings.model,
      config: {
        ...trust,
        ...threadConfig(this.#context.reinsHome, own.sandbox_workspace_write ?? {}),
      },
      ...accessAt(spec.settings.level),
    };
    this.#resuming.add(spec.resume);
    const { thread, model } = await (
      spec.resume
        ? server.request(fork ? 'thread/fork' : 'thread/resume', {
            ...params,
            ...fork,
            threadId: spec.resume,
            excludeTurns: true,
          })
        : server.request('thread/start', params)
    ).finally(() => this.#resuming.delete(spec.resume));
    return { server, threadId: thread.id, defaults: { model, effort: own.model_reasoning_effort } };
  }

  async #signedIn(): Promise<AppServer> {
    const server = await this.#running();
    const { account, requiresOpenaiAuth } = await server.request('account/read', {});
    if (account || !requiresOpenaiAuth) return server;
    // It reads its sign-in once, at its start, and would miss one made in a terminal since.
    await server.retire();
    throw signedOut(info);
  }

  #running(): Promise<AppServer> {
    this.#server ??= this.#start().catch((error: unknown) => {
      this.#server = undefined;
      throw error;
    });
    return this.#server;
  }

  async #start(): Promise<AppServer> {
    const { owner } = this.#context;
    const server = new AppServer(this.binary(), owner, await this.#context.environment());
    await server.initialize();
    this.#started = server;
    server.onDeath(() => ([this.#server, this.#started] = [undefined, undefined]));
    return server;
  }
}
