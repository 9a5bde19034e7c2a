/**
 * The agent host: a process that holds the Claude Agent SDK for one run. It keeps the SDK and an
 * account's environment out of the daemon, and ends its engine when the daemon dies.
 */
import { enableCompileCache, flushCompileCache } from 'node:module';
import { PassThrough } from 'node:stream';
import type {
  HookCallback,
  Options,
  PostToolBatchHookInput,
  PreToolUseHookInput,
  Query,
} from '@anthropic-ai/claude-agent-sdk/core';
import { endOwnMark } from '../../platform/processes.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { ToolSpec } from '../engine.ts';
import type { Controls, FromHost, HostAsk, ToHost } from './host-messages.ts';
import type { ToolInput } from './records.ts';

const input = new PassThrough({ objectMode: true });
const asks = new Map<number, (answer: never) => void>();
let lastAsk = 0;
let session: Query | undefined;

function post(message: FromHost, sent: () => void = () => undefined): void {
  process.send?.(message, sent);
}

/** Without a daemon, this process stays until it has ended all that the engine started. */
function leave(): void {
  if (process.connected) process.exit();
}

function ask<Answer>(question: HostAsk, signal: AbortSignal): Promise<Answer> {
  const id = ++lastAsk;
  signal.addEventListener('abort', () => post({ type: 'withdrawn', id }));
  post({ type: 'ask', id, ask: question });
  return new Promise((resolve) => asks.set(id, resolve));
}

const beforeTool: HookCallback = (hooked, _id, { signal }) => {
  const { tool_use_id: id, tool_name: name, tool_input, agent_id } = hooked as PreToolUseHookInput;
  const { file_path, notebook_path, command } = (tool_input ?? {}) as ToolInput;
  const call = { id, name, path: file_path ?? notebook_path, agentId: agent_id };
  // An MCP tool's `command` is not for the shell.
  const isShell = typeof command === 'string' && !name.startsWith('mcp__');
  return ask(
    { kind: 'proceed', call, command: isShell ? { text: command, cwd: hooked.cwd } : undefined },
    signal,
  );
};

const afterTools: HookCallback = (hooked, _id, { signal }) => {
  const ids = (hooked as PostToolBatchHookInput).tool_calls.map((call) => call.tool_use_id);
  return ask({ kind: 'ended', ids }, signal);
};

async function run(options: Options, tools: ToolSpec[]): Promise<void> {
  enableCompileCache();
  const [{ query }, { toolServer }] = await Promise.all([
    import('@anthropic-ai/claude-agent-sdk/core'),
    import('./tool-server.ts'),
  ]);
  session = query({
    prompt: input,
    options: {
      ...options,
      mcpServers:
        tools.length > 0
          ? { reins: toolServer(tools, (use, signal) => ask({ kind: 'use', ...use }, signal)) }
          : {},
      stderr: (text) => process.stderr.write(text),
      canUseTool: (name, toolInput, { signal, ...about }) =>
        ask({ kind: 'tool', name, input: toolInput, ...about }, signal),
      hooks: {
        PreToolUse: [{ hooks: [beforeTool] }],
        PostToolBatch: [{ hooks: [afterTools] }],
      },
      onElicitation: (request, { signal }) => ask({ kind: 'elicitation', ...request }, signal),
    },
  });
  flushCompileCache();
  const { account, models } = await session.initializationResult();
  post({ type: 'ready', account, models });
  for await (const message of session) post({ type: 'message', message });
}

async function control({ id, method, args }: Extract<ToHost, { type: 'control' }>): Promise<void> {
  const controls = session as unknown as Record<keyof Controls, (...args: unknown[]) => unknown>;
  try {
    post({ type: 'controlled', id, result: await controls[method](...args) });
  } catch (error) {
    post({ type: 'controlled', id, error: messageOf(error) });
  }
}

process.on('message', (message: ToHost) => {
  switch (message.type) {
    case 'start':
      return void run(message.options, message.tools).then(leave, (error: unknown) =>
        post({ type: 'failed', message: messageOf(error) }, leave),
      );
    case 'send':
      return void input.write(message.message);
    case 'control':
      return void control(message);
    case 'answer':
      asks.get(message.id)?.(message.answer as never);
      return void asks.delete(message.id);
    case 'end':
      return void input.end();
  }
});

// Left alone, the engine would go on calling the model and running tools.
process.on('disconnect', () => void endOwnMark().finally(() => process.exit(1)));
// The daemon's end of this pipe can close first.
process.stderr.on('error', () => undefined);
