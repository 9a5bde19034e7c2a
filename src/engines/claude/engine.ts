import { execFile } from 'node:child_process';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ReinsError } from '../../protocol/errors.ts';
import type { AccountInfo, Options } from '@anthropic-ai/claude-agent-sdk/core';
import { claudeBinary } from '../../platform/engine-binaries.ts';
import { isRoot } from '../../platform/user.ts';
import {
  DEFAULT_SETTINGS,
  type Command,
  type EngineInfo,
  type EngineStatus,
  type Model,
} from '../../protocol/engines.ts';
import type { Engine, EngineContext, Run, RunListener, RunSpec, Transcripts } from '../engine.ts';
import { findBinary, lastWords, signedOut, statusAfter } from '../failures.ts';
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
  signIn: { command: 'npx @anthropic-ai/claude-code auth login', keyName: 'Anthropic API key' },
};

/** Claude Code, through the Agent SDK in an agent host for each run. */
export class ClaudeEngine implements Engine {
  readonly info = info;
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
  #ready: EngineStatus | undefined;
  #probe: Promise<EngineStatus> | undefined;
  #transcripts: Promise<Transcripts> | undefined;
  /** The session of each host that is running. */
  readonly #hosts = new Map<Host, string | undefined>();

  constructor(context: EngineContext) {
    this.#context = context;
  }

  binary(): string {
    return findBinary(info.label, 'REINS_CLAUDE_BIN', claudeBinary);
  }

  resumeCommand(sessionId: string): string {
    return `claude --resume ${sessionId}`;
  }

  transcripts(): Promise<Transcripts> {
    const ownHosts = (sessionId: string): number =>
      [...this.#hosts.values()].filter((id) => id === sessionId).length;
    this.#transcripts ??= this.#context
      .environment()
      .then((env) => claudeTranscripts(env, ownHosts));
    return this.#transcripts;
  }

  async status(): Promise<EngineStatus> {
    if (this.#ready) return this.#ready;
    this.#probe ??= this.#ask().finally(() => (this.#probe = undefined));
    return this.#probe;
  }

  async useKey(key: string): Promise<void> {
    this.#context.key.write(key);
    this.#ready = undefined;
  }

  open(spec: RunSpec, listener: RunListener): Run {
    const options = optionsFor(spec, this.#context.reinsHome);
    const start = (sessionId: string, hostListener: HostListener): Promise<Host> =>
      this.#start(
        { ...options, ...(spec.resume ? { resume: sessionId } : { sessionId }) },
        hostListener,
      );
    return new ClaudeRun({ start, ready: (host) => this.#signedIn(host) }, spec, listener);
  }

  commands(spec: RunSpec): Promise<Command[]> {
    return this.#consult(spec, async (host) => {
      const commands = await host.control('supportedCommands');
      return commands.map(({ name, description }) => ({ name, description }));
    });
  }

  async fork(
    { resume }: RunSpec & { resume: string },
    title: string,
    cut?: string,
  ): Promise<string> {
    const args = [
      join(import.meta.dirname, 'fork-session.js'),
      resume,
      title,
      ...(cut ? [cut] : []),
    ];
    const options = { env: await this.#context.environment(), windowsHide: true };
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
    await this.#probe;
  }

  async #ask(): Promise<EngineStatus> {
    const spec = { cwd: homedir(), trusted: false, settings: DEFAULT_SETTINGS, resume: undefined };
    return this.#consult(spec, async (host) => {
      const models = await this.#signedIn(host);
      const { effective } = await host.control('getSettings');
      this.#ready = { state: 'ready', models, defaultModel: effective.model ?? 'default' };
      return this.#ready;
    }).catch(statusAfter);
  }

  /** Starts Claude only to ask it something. Settings can hold a sign-in, but nothing in them should run. */
  async #consult<Answer>(spec: RunSpec, ask: (host: Host) => Promise<Answer>): Promise<Answer> {
    const options = optionsFor(spec, this.#context.reinsHome);
    const settings = { ...(options.settings as object), disableAllHooks: true };
    const host = await this.#start({ ...options, settings, strictMcpConfig: true });
    return host.ready.then(() => ask(host)).finally(() => void host.kill());
  }

  async #start(options: Options, listener?: HostListener): Promise<Host> {
    const { owner, key } = this.#context;
    const pathToClaudeCodeExecutable = this.binary();
    const env = environmentFor(await this.#context.environment(), key.read());
    const host = new Host(
      { owner, env, options: { ...options, pathToClaudeCodeExecutable } },
      listener,
    );
    this.#hosts.set(host, options.resume ?? options.sessionId);
    void host.exited.then(() => this.#hosts.delete(host));
    return host;
  }

  async #signedIn(host: Host): Promise<Model[]> {
    const { account, models } = await host.ready;
    if (hasNoCredentials(account)) {
      this.#ready = undefined;
      throw signedOut(info);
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
