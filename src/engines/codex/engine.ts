import { codexBinary } from '../../platform/engine-binaries.ts';
import { commandWith } from '../../platform/shell-line.ts';
import type { SignInStep } from '../../protocol/accounts.ts';
import type { Command, EngineInfo, EngineStatus } from '../../protocol/engines.ts';
import type {
  Credentials,
  ToolSpec,
  Engine,
  EngineContext,
  Run,
  RunListener,
  RunSpec,
  Transcripts,
} from '../engine.ts';
import { findBinary, signedOut, statusAfter } from '../failures.ts';
import { threadAccess, threadConfig, turnAccess } from './access.ts';
import type { AppServer } from './app-server.ts';
import type { AccountInfo } from './frames.ts';
import {
  codexHome,
  hasSavedSignIn,
  limitsOf,
  payerOf,
  providerOf,
  terminalOptions,
} from './profile.ts';
import { codexTranscripts } from './rollouts.ts';
import { CodexRun, type OpenThread } from './run.ts';
import { namesOurProfile } from './saved-profile.ts';
import { Secrecy } from './secrecy.ts';
import { Servers } from './servers.ts';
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
  signIn: { command: 'npx @openai/codex login', keyName: 'OpenAI API key', place: 'browser' },
};

/** Codex, through its app-server. */
export class CodexEngine implements Engine {
  readonly info = info;
  readonly pinsProvider = true;
  readonly projectFiles = ['.codex/config.toml', '.codex/hooks.json', '.codex/rules', 'AGENTS.md'];
  readonly #context: EngineContext;
  readonly #resuming = new Set<string | undefined>();
  #transcripts: Promise<Transcripts> | undefined;
  readonly #secrecy: Secrecy;
  readonly #servers: Servers;
  #isSigningIn = false;

  constructor(context: EngineContext) {
    this.#context = context;
    this.#secrecy = new Secrecy(context, () => this.binary());
    this.#servers = new Servers(context, () => this.binary(), this.#secrecy);
  }

  ownPaths(environment: NodeJS.ProcessEnv): string[] {
    // A terminal may use the usual folder even if Reins is given another.
    return [codexHome(environment), codexHome({})];
  }

  binary(): string {
    return findBinary(info.label, 'REINS_CODEX_BIN', codexBinary);
  }

  async resumeCommand(spec: RunSpec & { resume: string }): Promise<string> {
    const path = (await this.transcripts()).locate(spec.resume);
    if (path && (await namesOurProfile(path))) await this.#saveBuiltInProfile(spec);
    const options = await terminalOptions(spec.account);
    return commandWith({}, ['codex', 'resume', spec.resume, ...options]);
  }

  transcripts(): Promise<Transcripts> {
    this.#transcripts ??= this.#context.environment().then((env) =>
      codexTranscripts(env, {
        holds: (threadId) => this.#resuming.has(threadId) || this.#servers.holds(threadId),
        // Codex has indexes to update, and refuses if a fork still needs the file.
        remove: async (threadId) => {
          await (await this.#servers.of()).request('thread/delete', { threadId });
        },
      }),
    );
    return this.#transcripts;
  }

  async status(account?: Credentials): Promise<EngineStatus> {
    try {
      const { server, signedInAs } = await this.#signedIn(account);
      if (signedInAs?.type === 'chatgpt') void this.#readLimits(server, account);
      const { data } = await server.request('model/list', {});
      const { config: own } = await server.request('config/read', {});
      const defaultModel = own.model ?? data.find(({ isDefault }) => isDefault)?.id ?? '';
      const models = data.map(({ id, displayName, supportedReasoningEfforts }) => ({
        model: id,
        label: displayName,
        efforts: supportedReasoningEfforts.map(({ reasoningEffort }) => reasoningEffort),
      }));
      return {
        state: 'ready',
        models,
        defaultModel,
        payer: payerOf(signedInAs, own.model_provider),
      };
    } catch (error) {
      return statusAfter(error);
    }
  }

  async signIn(account: Credentials | undefined, withCode: boolean): Promise<SignInStep> {
    // A server that holds a key in memory would not save the sign-in.
    if (!account) await this.#forgetOwnKey();
    const server = await this.#servers.of(account);
    this.#isSigningIn ||= !account;
    const { authUrl, verificationUrl, userCode } = await server.request('account/login/start', {
      type: withCode ? 'chatgptDeviceCode' : 'chatgpt',
    });
    return { url: authUrl ?? verificationUrl, code: userCode };
  }

  trial({ baseUrl, model }: Credentials, key: string | undefined): Request {
    const input = [
      { type: 'message', role: 'user', content: [{ type: 'input_text', text: 'Say OK.' }] },
    ];
    const headers = {
      'content-type': 'application/json',
      ...(key && { authorization: `Bearer ${key}` }),
    };
    return new Request(`${baseUrl}/responses`, {
      method: 'POST',
      headers,
      body: JSON.stringify({ model, input, stream: true, store: false }),
    });
  }

  retire({ accountId }: Credentials): Promise<void> {
    return this.#servers.close(accountId);
  }

  async useKey(apiKey: string): Promise<void> {
    // Codex's own sign-in would take precedence.
    if (hasSavedSignIn(await this.#context.environment()))
      await (await this.#servers.of()).request('account/logout', {});
    this.#context.key.write(apiKey);
    await this.#servers.replaceOwn();
  }

  async commands({ cwd }: RunSpec): Promise<Command[]> {
    const { data } = await (
      await this.#servers.of()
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
    await this.#servers.closeAll();
    this.#secrecy.close();
  }

  /** Codex saves a thread's profile, and refuses to resume the thread where that is not defined. */
  async #saveBuiltInProfile(spec: RunSpec): Promise<void> {
    const { server, threadId, sandbox } = await this.#openThread(spec);
    const access = turnAccess(spec.settings.level, { ...sandbox, deniedByProfile: [] });
    await server
      .request('thread/settings/update', { threadId, ...access })
      .finally(() => server.unload(threadId));
  }

  async #forgetOwnKey(): Promise<void> {
    if (this.#context.key.remove()) await this.#servers.replaceOwn();
  }

  /** If they cannot be read, they stay unknown until a turn reports them. */
  async #readLimits(server: AppServer, account: Credentials | undefined): Promise<void> {
    const read = await server.request('account/rateLimits/read', {}).catch(() => undefined);
    if (read)
      this.#context.reportLimits(account?.accountId ?? info.engine, limitsOf(read.rateLimits));
  }

  async #openThread(
    spec: RunSpec,
    fork?: { beforeTurnId: string | undefined },
  ): ReturnType<OpenThread> {
    const { server } = await this.#signedIn(spec.account);
    const env = await this.#context.environment();
    const [{ config: own }, trust] = await Promise.all([
      server.request('config/read', {}),
      trustConfig(server, spec, env),
    ]);
    const workspace = own.sandbox_workspace_write ?? {};
    const { sandbox, config } = await this.#secrecy.forThread(server, spec, workspace);
    const params = {
      cwd: spec.cwd,
      model: spec.settings.model ?? spec.account?.model,
      config: { ...trust, ...config, ...threadConfig(sandbox) },
      ...threadAccess(spec.settings.level, sandbox),
    };
    this.#resuming.add(spec.resume);
    const { thread, model } = await (
      spec.resume
        ? server.request(fork ? 'thread/fork' : 'thread/resume', {
            ...params,
            ...(fork && {
              ...fork,
              modelProvider: spec.account
                ? providerOf(spec.account)
                : (own.model_provider ?? 'openai'),
            }),
            threadId: spec.resume,
            excludeTurns: true,
          })
        : server.request('thread/start', { ...params, dynamicTools: namespaceOf(spec.tools) })
    ).finally(() => this.#resuming.delete(spec.resume));
    return {
      server,
      threadId: thread.id,
      sandbox,
      defaults: { model, effort: own.model_reasoning_effort },
    };
  }

  async #signedIn(
    credentials?: Credentials,
  ): Promise<{ server: AppServer; signedInAs: AccountInfo | null }> {
    const server = await this.#servers.of(credentials);
    const { account, requiresOpenaiAuth } = await server.request('account/read', {});
    if (account || !requiresOpenaiAuth) return { server, signedInAs: account };
    // It reads its sign-in once, at its start, and would miss one made in a terminal since.
    if (!credentials && !this.#isSigningIn) await server.retire();
    throw signedOut(info, credentials);
  }
}

function namespaceOf(tools: ToolSpec[] = []): object[] {
  const functions = tools.map((tool) => ({ type: 'function', ...tool }));
  return tools.length > 0
    ? [
        {
          type: 'namespace',
          name: 'reins',
          description: 'Tools of Reins, the app that runs this session.',
          tools: functions,
        },
      ]
    : [];
}
