import { execFile } from 'node:child_process';
import { globSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { AccountInfo, Options } from '@anthropic-ai/claude-agent-sdk/core';
import { claudeBinary } from '../../platform/engine-binaries.ts';
import { commandWith } from '../../platform/shell-line.ts';
import { isRoot } from '../../platform/user.ts';
import type { Limit, SignInStep } from '../../protocol/accounts.ts';
import {
  DEFAULT_SETTINGS,
  type Command,
  type EngineInfo,
  type EngineStatus,
  type Model,
} from '../../protocol/engines.ts';
import { ReinsError } from '../../protocol/errors.ts';
import type {
  Credentials,
  Engine,
  EngineContext,
  Run,
  RunListener,
  RunSpec,
  Transcripts,
} from '../engine.ts';
import { findBinary, lastWords, signedOut, statusAfter } from '../failures.ts';
import { secretPaths } from '../secret-paths.ts';
import { claudeHome, environmentOf, moveTranscript, payerOf, preferSignIn } from './accounts.ts';
import { Host, type HostListener } from './host.ts';
import { environmentFor, optionsFor } from './options.ts';
import { ClaudeRun } from './run.ts';
import { claudeTranscripts } from './transcripts.ts';

const info: EngineInfo = {
  engine: 'claude',
  label: 'Claude',
  levels: [
    {
      level: 'read-only',
      label: 'Plan mode',
      description: 'Reads and plans. Asks before it changes anything.',
    },
    {
      level: 'edit',
      label: 'Accept edits',
      description: 'Edits files in the project. Asks before most commands.',
    },
    {
      level: 'auto',
      label: 'Auto mode',
      description: 'A second model checks each action, in place of asking you.',
    },
    {
      level: 'never-ask',
      label: 'Bypass permissions',
      description: 'Does anything, anywhere, without asking.',
      unavailable: isRoot()
        ? 'Claude refuses to bypass permissions as root. Run Reins as an ordinary user.'
        : undefined,
    },
  ],
  commands: [
    { name: 'compact', description: 'Summarise the conversation to free up context' },
    { name: 'clear', description: 'Start afresh in this session' },
  ],
  signIn: {
    command: 'npx @anthropic-ai/claude-code auth login',
    keyName: 'Anthropic API key',
    place: 'terminal',
  },
};

/** Where Claude keeps things in the home folder. */
const USUAL_PATHS = [
  '.claude',
  '.claude.json',
  '.claude.json.backup',
  '.cache/claude',
  '.cache/claude-cli-nodejs',
  '.local/share/claude',
  '.local/state/claude',
];

/** Claude Code, through the Agent SDK in an agent host for each run. */
export class ClaudeEngine implements Engine {
  readonly info = info;
  readonly pinsProvider = false;
  readonly projectFiles = [
    '.claude/settings.json',
    '.claude/settings.local.json',
    '.claude/agents',
    '.claude/commands',
    '.claude/skills',
    '.mcp.json',
    'CLAUDE.md',
  ];
  readonly #context: EngineContext;
  /** Kept until a run finds Claude signed out, since asking afresh takes a process. */
  readonly #statuses = new Map<string | undefined, Promise<EngineStatus>>();
  #transcripts: Promise<Transcripts> | undefined;
  /** The session of each host that is running. */
  readonly #hosts = new Map<Host, string | undefined>();

  constructor(context: EngineContext) {
    this.#context = context;
  }

  ownPaths(environment: NodeJS.ProcessEnv): string[] {
    // A terminal may use the usual folder even if Reins is given another.
    return [claudeHome(environment), ...USUAL_PATHS.map((path) => join(homedir(), path))];
  }

  binary(): string {
    return findBinary(info.label, 'REINS_CLAUDE_BIN', claudeBinary);
  }

  async resumeCommand({ resume: sessionId }: RunSpec & { resume: string }): Promise<string> {
    await this.#bringTo(await this.#context.environment(), sessionId);
    return `claude --resume ${sessionId}`;
  }

  transcripts(): Promise<Transcripts> {
    const ownHosts = (sessionId: string): number =>
      [...this.#hosts.values()].filter((id) => id === sessionId).length;
    this.#transcripts ??= this.#context
      .environment()
      .then((env) =>
        claudeTranscripts(
          () => [claudeHome(env), ...this.#context.accountFolders(info.engine)],
          ownHosts,
        ),
      );
    return this.#transcripts;
  }

  status(account?: Credentials): Promise<EngineStatus> {
    const status = this.#statuses.get(account?.accountId) ?? this.#ask(account);
    this.#statuses.set(account?.accountId, status);
    return status;
  }

  /** Anthropic's own program signs in, in a terminal. */
  async signIn(account: Credentials | undefined): Promise<SignInStep> {
    this.#statuses.delete(account?.accountId);
    return {
      command: commandWith(account ? { CLAUDE_CONFIG_DIR: account.folder } : {}, [
        this.binary(),
        'auth',
        'login',
      ]),
    };
  }

  trial({ baseUrl, model }: Credentials, key: string | undefined): Request {
    const headers = {
      'content-type': 'application/json',
      'anthropic-version': '2023-06-01',
      authorization: `Bearer ${key ?? 'none'}`,
    };
    const body = JSON.stringify({
      model,
      max_tokens: 1,
      messages: [{ role: 'user', content: 'Say OK.' }],
    });
    return new Request(`${baseUrl}/v1/messages`, { method: 'POST', headers, body });
  }

  async retire({ folder }: Credentials): Promise<void> {
    const home = claudeHome(await this.#context.environment());
    for (const path of globSync('projects/*/*.jsonl', { cwd: folder }))
      moveTranscript(join(folder, path), home);
  }

  async useKey(key: string): Promise<void> {
    this.#context.key.write(key);
    this.#statuses.delete(undefined);
  }

  open(spec: RunSpec, listener: RunListener): Run {
    const secrets = this.#secretPaths();
    const start = async (sessionId: string, hostListener: HostListener): Promise<Host> =>
      this.#start(
        spec,
        {
          ...optionsFor(spec, await secrets),
          ...(spec.resume ? { resume: sessionId } : { sessionId }),
        },
        hostListener,
      );
    const reportLimits = (limits: Limit[]): void =>
      this.#context.reportLimits(spec.account?.accountId ?? info.engine, limits);
    return new ClaudeRun(
      {
        start,
        ready: (host) => this.#signedIn(host, spec.account),
        reportLimits,
        secretPaths: secrets,
      },
      spec,
      listener,
    );
  }

  commands(spec: RunSpec): Promise<Command[]> {
    return this.#consult(spec, async (host) => {
      const commands = await host.control('supportedCommands');
      return commands.map(({ name, description }) => ({ name, description }));
    });
  }

  async fork(
    { resume, account }: RunSpec & { resume: string },
    title: string,
    cut?: string,
  ): Promise<string> {
    const args = [
      join(import.meta.dirname, 'fork-session.js'),
      resume,
      title,
      ...(cut ? [cut] : []),
    ];
    const options = { env: await this.#environment(account), windowsHide: true };
    await this.#bringTo(options.env, resume);
    const { stdout } = await promisify(execFile)(process.execPath, args, options).catch(
      ({ stderr }: { stderr: string }) => {
        throw new ReinsError(
          'engine-failed',
          `Claude could not copy the conversation.${lastWords(stderr)}`,
        );
      },
    );
    return stdout.trim();
  }

  async close(): Promise<void> {
    await Promise.all(this.#statuses.values());
  }

  async #ask(account: Credentials | undefined): Promise<EngineStatus> {
    const spec = {
      cwd: homedir(),
      trusted: false,
      settings: DEFAULT_SETTINGS,
      resume: undefined,
      account,
    };
    return this.#consult(spec, async (host) => {
      const models = await this.#signedIn(host, account);
      const { effective } = await host.control('getSettings');
      const payer = payerOf((await host.ready).account);
      return { state: 'ready', models, defaultModel: effective.model ?? 'default', payer } as const;
    }).catch((error: unknown) => {
      this.#statuses.delete(account?.accountId);
      return statusAfter(error);
    });
  }

  /**
   * Starts Claude only to ask it something. Settings can hold a sign-in, but nothing in them should
   * run.
   */
  async #consult<Answer>(spec: RunSpec, ask: (host: Host) => Promise<Answer>): Promise<Answer> {
    const options = optionsFor(spec, await this.#secretPaths());
    const settings = { ...(options.settings as object), disableAllHooks: true };
    const host = await this.#start(
      { ...spec, tools: [] },
      { ...options, settings, strictMcpConfig: true },
    );
    return host.ready.then(() => ask(host)).finally(() => void host.kill());
  }

  async #environment(account: Credentials | undefined): Promise<NodeJS.ProcessEnv> {
    const own = await this.#context.environment();
    if (account) return environmentOf(account, await account.readKey(), own);
    const chosenKey = await this.#context.key.read();
    return chosenKey ? { ...own, ANTHROPIC_API_KEY: chosenKey } : preferSignIn(this.binary(), own);
  }

  async #secretPaths(): Promise<string[]> {
    return secretPaths(this.#context, await this.#context.environment());
  }

  async #bringTo(env: NodeJS.ProcessEnv, sessionId: string): Promise<void> {
    const path = (await this.transcripts()).locate(sessionId);
    if (path) moveTranscript(path, claudeHome(env));
  }

  async #start(
    { account, tools = [] }: RunSpec,
    options: Options,
    listener?: HostListener,
  ): Promise<Host> {
    const { owner } = this.#context;
    const pathToClaudeCodeExecutable = this.binary();
    const env = environmentFor(await this.#environment(account));
    if (options.resume) await this.#bringTo(env, options.resume);
    const host = new Host(
      { owner, env, tools, options: { ...options, pathToClaudeCodeExecutable } },
      listener,
    );
    this.#hosts.set(host, options.resume ?? options.sessionId);
    void host.exited.then(() => this.#hosts.delete(host));
    return host;
  }

  async #signedIn(host: Host, added: Credentials | undefined): Promise<Model[]> {
    const { account, models } = await host.ready;
    if (hasNoCredentials(account)) {
      this.#statuses.delete(added?.accountId);
      throw signedOut(info, added);
    }
    return models.map(({ value, displayName, supportedEffortLevels = [] }) => ({
      model: value,
      label: displayName,
      efforts: supportedEffortLevels,
    }));
  }
}

function hasNoCredentials({
  apiProvider,
  tokenSource,
  apiKeySource = 'none',
  email,
}: AccountInfo): boolean {
  return (
    apiProvider === 'firstParty' && tokenSource === 'none' && apiKeySource === 'none' && !email
  );
}
