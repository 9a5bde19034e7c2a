/** Puts Codex's requests to the person, and words their answers as Codex wants them. */
import type { Request } from '../../protocol/approvals.ts';
import { askQuestions, elicit, ruleFor, type Asker } from '../asking.ts';
import type { Ask } from '../engine.ts';
import { asText, endFact, rowFact } from '../facts.ts';
import type { Permissions, ServerRequest } from './frames.ts';
import { commandText, editsOf, questionsOf, rowId } from './items.ts';
import type { Thread } from './thread.ts';
import { callOf } from './tool-items.ts';

type ParamsOf<M> = Extract<ServerRequest, { method: M }>['params'];

/** Gives nothing for a request that Reins does not know. */
export async function answerRequest(
  { method, params }: ServerRequest,
  thread: Thread,
  asker: Asker,
): Promise<object | undefined> {
  switch (method) {
    case 'item/commandExecution/requestApproval':
      return decision(await allows(asker, commandAsk(params)));
    case 'item/fileChange/requestApproval': {
      const id = rowId(params.turnId, params.itemId);
      const item = thread.openItems.get(id);
      // The request itself has neither paths nor a diff, and nobody can approve what is not shown.
      if (item?.type !== 'fileChange') return decision(false);
      const request = { kind: 'edit', ...editsOf(item.changes) } as const;
      const reason = params.reason ?? undefined;
      return decision(await allows(asker, { request, rowId: id, reason, rule: ruleFor(request) }));
    }
    case 'item/permissions/requestApproval': {
      const granted = await allowsAccess(asker, params);
      return { permissions: granted ? params.permissions : {}, scope: 'turn' };
    }
    case 'item/tool/call': {
      const use = {
        name: params.tool,
        input: params.arguments,
        rowId: rowId(params.turnId, params.callId),
        subagent: asker.subagent,
      };
      const output = await asker.listener.useTool(use, asker.signal);
      if ('text' in output)
        return {
          success: !output.failed,
          contentItems: [{ type: 'inputText', text: output.text }],
        };
      return {
        success: true,
        contentItems: [
          {
            type: 'inputImage',
            imageUrl: `data:${output.image.mediaType};base64,${output.image.data}`,
          },
        ],
      };
    }
    case 'item/tool/requestUserInput':
      return { answers: await answersTo(asker, params) };
    case 'mcpServer/elicitation/request': {
      if (params._meta?.codex_approval_kind !== 'mcp_tool_call') return elicit(asker, params);
      const allowed = await allows(asker, toolAsk(params, thread));
      return allowed ? { action: 'accept', content: {} } : { action: 'decline' };
    }
    default:
      return undefined;
  }
}

/** `cancel` would also end the turn, and lose any message that is waiting to join it. */
function decision(allowed: boolean): object {
  return { decision: allowed ? 'accept' : 'decline' };
}

async function allows({ listener, signal, subagent }: Asker, ask: Ask): Promise<boolean> {
  const answer = await listener.ask({ ...ask, subagent }, signal);
  if (answer?.choice === 'no' && answer.reason)
    listener.emit({ type: 'follow-up', text: answer.reason });
  return answer !== undefined && answer.choice !== 'no';
}

// `commandActions` drops parts of a pipeline, so an approval shows `command` alone.
function commandAsk(params: ParamsOf<'item/commandExecution/requestApproval'>): Ask {
  const { command, cwd, networkApprovalContext: network, additionalPermissions } = params;
  const access = [
    ...(network ? [`Connect to ${network.host}`] : []),
    ...accessOf(additionalPermissions),
  ];
  const id = rowId(params.turnId, params.itemId);
  if (!command) {
    return {
      request: { kind: 'permission', access },
      rowId: id,
      reason: params.reason ?? undefined,
    };
  }
  const request: Request = { kind: 'command', command: commandText(command), cwd: cwd ?? '' };
  const reason = [params.reason, ...access].filter(Boolean).join('\n') || undefined;
  return { request, rowId: id, reason, rule: access.length > 0 ? undefined : ruleFor(request) };
}

function toolAsk(params: ParamsOf<'mcpServer/elicitation/request'>, thread: Thread): Ask {
  const { tool_name: tool, tool_params: input } = params._meta ?? {};
  const name = `${params.serverName}.${tool}`;
  const request: Request = { kind: 'tool', name, input: asText(input) ?? '' };
  const [id] =
    [...thread.openItems].findLast(
      ([, item]) => item.type === 'mcpToolCall' && item.tool === tool,
    ) ?? [];
  return { request, rowId: id, rule: tool && ruleFor(request) };
}

async function allowsAccess(
  asker: Asker,
  params: ParamsOf<'item/permissions/requestApproval'>,
): Promise<boolean> {
  const { listener, subagent } = asker;
  const [id, access] = [rowId(params.turnId, params.itemId), accessOf(params.permissions)];
  const call = callOf('Ask for access', { access: access.join(', ') });
  listener.emit({ ...rowFact({ id, kind: 'tool', status: 'running', ...call }), subagent });
  const reason = params.reason ?? undefined;
  const allowed = await allows(asker, {
    request: { kind: 'permission', access },
    rowId: id,
    reason,
  });
  listener.emit({ ...endFact(id, allowed ? 'done' : 'failed'), subagent });
  return allowed;
}

function accessOf(permissions: Permissions | null | undefined): string[] {
  const { read, write, entries = [] } = permissions?.fileSystem ?? {};
  const access = [
    ...(permissions?.network?.enabled ? ['Use the network'] : []),
    ...(read ?? []).map((path) => `May read ${path}`),
    ...(write ?? []).map((path) => `May write ${path}`),
    ...entries.map(({ access: how, path }) => `May ${how} ${path.path ?? JSON.stringify(path)}`),
  ];
  return [...new Set(access)];
}

async function answersTo(
  asker: Asker,
  params: ParamsOf<'item/tool/requestUserInput'>,
): Promise<object> {
  const questions = questionsOf(params.questions);
  const answers = (await askQuestions(asker, rowId(params.turnId, params.itemId), questions)) ?? [];
  const byId = params.questions.map(
    ({ id }, index) => [id, { answers: answers[index] ?? [] }] as const,
  );
  return Object.fromEntries(byId);
}
