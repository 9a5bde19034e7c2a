/** Turns the model's own tool calls into rows, where a rollout has no item for them. */
import type { RowContent } from '../../protocol/rows.ts';
import { describeEdits } from '../edits.ts';
import type { Entry, RowFact } from '../engine.ts';
import { rowFact, textOf } from '../facts.ts';
import type { AskedQuestion, Step } from './frames.ts';
import {
  callOf,
  checklistFact,
  checklistOf,
  commandText,
  questionsOf,
  rowId,
  subagentId,
} from './items.ts';
import { editsOfPatch } from './patches.ts';
import type { Line, Payload } from './rollout-records.ts';

const CALLS = ['function_call', 'custom_tool_call', 'local_shell_call', 'web_search_call'];
const OUTPUTS = ['function_call_output', 'custom_tool_call_output'];
const SHELLS = ['exec_command', 'shell', 'shell_command', 'container.exec', 'local_shell_call'];
/** The words by which Codex itself takes a quick failure for the sandbox's doing. */
const DENIED = /operation not permitted|permission denied|read-only file system|sandbox/i;
const STRING = String.raw`"(?:[^"\\]|\\.)*"`;

interface Arguments {
  cmd?: string;
  command?: string | string[];
  workdir?: string;
  input?: string;
  path?: string;
  message?: string;
  plan?: Step[];
  questions?: AskedQuestion[];
}

export function callIdOf({ call_id: callId }: Payload, otherwise: string): string {
  return callId ? `call:${callId}` : otherwise;
}

export function olderCallFacts(payload: Payload, lineId: string): RowFact[] {
  const id = callIdOf(payload, lineId);
  return [...callFacts(payload, id), ...outputFacts(payload, id)];
}

function callFacts(payload: Payload, id: string): RowFact[] {
  const row = CALLS.includes(payload.type ?? '') && rowOfCall(payload, id);
  return row ? [rowFact(row)] : [];
}

function outputFacts(payload: Payload, id: string): RowFact[] {
  if (!OUTPUTS.includes(payload.type ?? '')) return [];
  const output = textOf(payload.output);
  const { agent_id: child, nickname } = parse<{ agent_id: string; nickname: string }>(output);
  const title = nickname ?? 'Subagent';
  const started = child
    ? [rowFact({ id: subagentId(child), kind: 'subagent', status: 'done', title })]
    : [];
  return [{ type: 'amend', id, amend: (row) => withOutput(row, output) }, ...started];
}

/**
 * A current file has an item for nearly everything. It has none for checklists, for blocking
 * questions, or for a command or patch that the sandbox or a policy refused.
 */
export function itemlessFacts(
  payload: Payload,
  earlier: () => Iterable<Entry<Line>>,
  lineId: string,
): RowFact[] {
  const turnId = payload.internal_chat_message_metadata_passthrough?.turn_id;
  if (!turnId || !payload.call_id) return migratedFacts(payload, lineId);
  const id = rowId(turnId, payload.call_id);
  // A command's item comes only at its end, and never if the terminal is killed first.
  if (payload.name === 'request_user_input' || payload.name === 'exec_command')
    return callFacts(payload, id);
  if (CALLS.includes(payload.type ?? '')) {
    const steps = stepsOf(payload);
    if (steps.length === 0) return [];
    const fact = checklistFact(turnId, steps);
    // A turn's checklist is one row, which belongs where the first of its versions is.
    return hasChecklist(earlier) && fact.type === 'row'
      ? [{ type: 'amend', id: fact.row.id, amend: () => fact.row }]
      : [fact];
  }
  if (!OUTPUTS.includes(payload.type ?? '')) return [];

  const output = textOf(payload.output);
  const call = callWithoutItem(payload.call_id, earlier);
  if (call?.name === 'request_user_input') return outputFacts(payload, id);
  // A script's items have ids of their own, and may come later if it ran for long enough.
  const isRefused =
    output.startsWith('Script failed') || (/Wall time 0\.[01]/.test(output) && DENIED.test(output));
  const mayHaveItem = call?.name === 'exec' ? !isRefused : /^Process running/m.test(output);
  const row = call && !mayHaveItem && rowOfCall(call, id);
  if (!row || (row.kind !== 'command' && row.kind !== 'edit')) return [];
  return [
    rowFact({
      ...withOutput(row, output),
      status: outcomeOf(output).exitCode === 0 ? 'done' : 'failed',
    }),
  ];
}

/** Codex's migration of an old file makes items of its messages and patches, and of no other call. */
function migratedFacts(payload: Payload, lineId: string): RowFact[] {
  return olderCallFacts(payload, lineId).filter(
    (fact) => fact.type !== 'row' || fact.row.kind !== 'edit',
  );
}

/** A command that the person ran with `!`, which old files hold only as the model was told of it. */
export function shellEscapeFacts(text: string, id: string): RowFact[] {
  const escape =
    /^<user_shell_command>\s*<command>\n([^]*?)\n<\/command>\s*<result>\n([^]*)\n<\/result>/;
  const [, command, result = ''] = escape.exec(text) ?? [];
  return command
    ? [rowFact(withOutput({ id, kind: 'command', status: 'running', command }, result))]
    : [];
}

function hasChecklist(earlier: () => Iterable<Entry<Line>>): boolean {
  for (const {
    line: { payload = {} },
  } of earlier()) {
    if (payload.type === 'task_started') break;
    if (stepsOf(payload).length > 0) return true;
  }
  return false;
}

function callWithoutItem(
  callId: string,
  earlier: () => Iterable<Entry<Line>>,
): Payload | undefined {
  for (const { payload } of Iterator.from(earlier()).map(({ line }) => line)) {
    const itemId = payload?.item?.id;
    if (itemId === callId || itemId?.startsWith('exec-') || payload?.type === 'task_started') break;
    if (payload?.call_id === callId) return payload;
  }
  return undefined;
}

function rowOfCall(call: Payload, id: string): RowContent | undefined {
  const name = call.name ?? call.type ?? '';
  const args = parse<Arguments>(call.arguments);
  const running = { id, status: 'running' } as const;
  const command = args.cmd ?? args.command ?? call.action?.command;
  const steps = stepsOf(call);

  const patch = Array.isArray(command) && command[0] === 'apply_patch' ? command[1] : undefined;
  if (name === 'apply_patch' || patch) {
    return {
      ...running,
      kind: 'edit',
      ...describeEdits(editsOfPatch(patch ?? call.input ?? args.input ?? '')),
    };
  }
  if (command && SHELLS.includes(name)) {
    return {
      ...running,
      kind: 'command',
      command: typeof command === 'string' ? command : commandText(command),
      cwd: args.workdir,
    };
  }
  if (name === 'exec') {
    const commands = stringsAfter('cmd', call.input ?? '');
    if (commands.length > 0) return { ...running, kind: 'command', command: commands.join('\n') };
  }
  if (steps.length > 0) return checklistOf(id, steps);
  if (name === 'request_user_input') {
    return {
      ...running,
      kind: 'question',
      blocking: true,
      questions: questionsOf(args.questions ?? []),
    };
  }
  if (name === 'web_search_call') {
    const argument = call.action?.query ?? call.action?.url ?? '';
    return { id, status: 'done', kind: 'tool', action: 'web', name: 'Search the web', argument };
  }
  return {
    ...running,
    kind: 'tool',
    ...callOf(name, call.input === undefined ? args : { script: call.input }),
  };
}

function withOutput(row: RowContent, text: string): RowContent {
  const { output, exitCode } = outcomeOf(text);
  const wasRefused =
    exitCode === undefined && /^(Script failed|[^\n]*\b(rejected|aborted|failed)\b)/.test(text);
  const status = exitCode || wasRefused ? 'failed' : 'done';
  switch (row.kind) {
    case 'command':
      return { ...row, status, exitCode, output: output || undefined };
    case 'edit':
      if (row.status !== 'running') return row;
      return { ...row, status, output: status === 'failed' ? output : undefined };
    case 'question': {
      const { answers } = parse<{ answers: Record<string, { answers: string[] }> }>(text);
      const given = Object.values(answers ?? {}).map((one, i) =>
        row.questions[i]?.secret ? ['•••'] : one.answers,
      );
      return { ...row, status: answers ? 'done' : 'failed', answers: answers && given };
    }
    case 'tool':
      return { ...row, status: 'done', output: output || undefined };
    default:
      return row;
  }
}

/** Results were once JSON, and are now a few lines of headings and then `Output:`. */
function outcomeOf(text: string): { output: string; exitCode: number | undefined } {
  const { output, metadata } = parse<{ output: string; metadata: { exit_code?: number } }>(text);
  if (metadata) return { output: output ?? '', exitCode: metadata.exit_code };
  const [headings = ''] = /^(?:[^\n]*\n){1,6}?Output:\n\n?/.exec(text) ?? [];
  const code = /(?:Exit code:|exited with code) (-?\d+)/.exec(headings)?.[1];
  return {
    output: text.slice(headings.length),
    exitCode: code === undefined ? undefined : Number(code),
  };
}

function stepsOf({ name, input = '', arguments: json }: Payload): Step[] {
  if (name === 'update_plan') return parse<Arguments>(json).plan ?? [];
  if (name !== 'exec' || !input.includes('tools.update_plan(')) return [];
  const statuses = stringsAfter('status', input);
  return stringsAfter('step', input).map((step, index) => ({
    step,
    status: statuses[index] ?? '',
  }));
}

/** The values of one key in a script's object literals, where they are plain strings. */
function stringsAfter(key: string, script: string): string[] {
  const found = script.matchAll(new RegExp(String.raw`\b${key}"?\s*:\s*(${STRING})`, 'g'));
  return [...found].map(
    ([, literal = '']) => parse<{ text: string }>(`{"text":${literal}}`).text ?? literal,
  );
}

/** A model can write anything where JSON belongs. */
function parse<T>(json = ''): Partial<T> {
  if (!json.startsWith('{')) return {};
  try {
    return JSON.parse(json) as T;
  } catch {
    return {};
  }
}
