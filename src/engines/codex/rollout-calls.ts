/** Turns the model's own tool calls into rows, where a rollout has no item for them. */
import type { RowContent } from '../../protocol/rows.ts';
import { describeEdits } from '../edits.ts';
import type { RowFact, TranscriptFact } from '../engine.ts';
import { endFact, rowFact, textOf } from '../facts.ts';
import type { AskedQuestion, Step } from './frames.ts';
import {
  checklistFact,
  checklistOf,
  commandText,
  questionsOf,
  rowId,
  subagentId,
} from './items.ts';
import { editsOfPatch } from './patches.ts';
import { outcomeOf, withOutput } from './rollout-outputs.ts';
import {
  parse,
  payloadsIn,
  type Earlier,
  type Payload,
  type StoredItem,
} from './rollout-records.ts';
import { firstStatement, patchesIn, stringsAfter } from './scripts.ts';
import { callOf, picturesAt, viewOf, webToolOf } from './tool-items.ts';

const CALLS = ['function_call', 'custom_tool_call', 'local_shell_call', 'web_search_call'];
const OUTPUTS = ['function_call_output', 'custom_tool_call_output'];
const SHELLS = ['exec_command', 'shell', 'shell_command', 'container.exec', 'local_shell_call'];
/** The words by which Codex itself takes a quick failure for the sandbox's doing. */
const DENIED = /operation not permitted|permission denied|read-only file system|sandbox/i;
const BAD_PATCH = /^(Error: )?(apply_patch verification failed|invalid patch)/m;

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

export function olderCallFacts(payload: Payload, lineId: string): TranscriptFact[] {
  const id = callIdOf(payload, lineId);
  return [
    ...callFacts(payload, id),
    ...outputFacts(payload, id),
    ...viewedPictureFacts(payload, id),
  ];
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
  const { status: awaited } = parse<{ status: Record<string, { completed?: string }> }>(output);
  const answers = Object.entries(awaited ?? {})
    .filter(([, state]) => typeof state?.completed === 'string')
    .map(([threadId, { completed }]) => endFact(subagentId(threadId), 'done', completed));
  return [{ type: 'amend', id, amend: (row) => withOutput(row, output) }, ...started, ...answers];
}

/**
 * A current file has an item for nearly everything. It has none for checklists, for blocking
 * questions, or for a command or patch that the sandbox or a policy refused.
 */
export function itemlessFacts(
  payload: Payload,
  earlier: Earlier,
  lineId: string,
): TranscriptFact[] {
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
  const { call, items } = callAndItems(payload.call_id, earlier);
  const [viewed, another] = items.filter(({ type }) => type === 'ImageView');
  if (viewed?.id && !another) return viewedPictureFacts(payload, rowId(turnId, viewed.id));
  if (call?.name === 'exec') {
    const row = failedScriptRow(call, id, output, items.length > 0);
    return row ? [rowFact(row)] : [];
  }
  if (!call || items.length > 0 || /^Process running/m.test(output)) return [];
  if (call.name === 'request_user_input') return outputFacts(payload, id);
  const row = rowOfCall(call, id);
  if (row?.kind !== 'command' && row?.kind !== 'edit') return [];
  const ended = withOutput(row, output);
  const isUnexplained = ended.status === 'done' && outcomeOf(output).exitCode !== 0;
  const wasUnapproved = ended.status === 'interrupted' && row.kind === 'edit';
  if (wasUnapproved) return [rowFact({ ...ended, status: 'declined' })];
  return [rowFact(isUnexplained ? { ...ended, status: 'failed' } : ended)];
}

/** Codex's migration of an old file makes items of its messages and patches, and of no other call. */
function migratedFacts(payload: Payload, lineId: string): TranscriptFact[] {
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

function hasChecklist(earlier: Earlier): boolean {
  for (const payload of payloadsIn(earlier)) {
    if (payload.type === 'task_started') break;
    if (stepsOf(payload).length > 0) return true;
  }
  return false;
}

/** The call that a result belongs to, and the items that it made meanwhile, nearest first. */
function callAndItems(callId: string, earlier: Earlier): { call?: Payload; items: StoredItem[] } {
  const items: StoredItem[] = [];
  for (const payload of payloadsIn(earlier)) {
    const { item } = payload;
    if (item?.id === callId) return { items: [item] };
    if (item?.id?.startsWith('exec-')) items.push(item);
    if (payload.call_id === callId) return { call: payload, items };
    if (payload.type === 'task_started') break;
  }
  return { items };
}

/** A script's items have ids of their own, and may come later if it ran for long enough. */
function failedScriptRow(
  call: Payload,
  id: string,
  output: string,
  hasItems: boolean,
): RowContent | undefined {
  const patches = patchesIn(call.input ?? '').map(editsOfPatch);
  const patch =
    patches.find((edits) => edits.some(({ path }) => output.includes(path))) ?? patches[0];
  const edit = patch && ({ id, kind: 'edit', ...describeEdits(patch) } as const);
  const failed = { status: 'failed', output: outcomeOf(output).output } as const;
  if (edit && BAD_PATCH.test(output)) return { ...edit, ...failed };
  if (hasItems) return undefined;

  const row = rowOfCall(call, id);
  const isCommand = row?.kind === 'command';
  // A patch takes no time, so one that was aborted was waiting for its approval.
  if (edit && !isCommand && output.startsWith('aborted by user'))
    return { ...edit, status: 'declined' };
  const isDenied = isCommand && /Wall time 0\.[01]/.test(output) && DENIED.test(output);
  if (!isDenied && !output.startsWith('Script failed')) return undefined;
  if (edit && !isCommand) return { ...edit, ...failed };
  return isCommand || row?.kind === 'tool' ? { ...row, ...failed } : undefined;
}

/** A picture that the model looked at is in the call's result, and not in its item. */
function viewedPictureFacts(result: Payload, id: string): TranscriptFact[] {
  const parts = Array.isArray(result.output) ? result.output : [];
  const { images, facts } = picturesAt(parts.map((part) => part.image_url));
  const amend = (row: RowContent): RowContent => (row.kind === 'tool' ? { ...row, images } : row);
  return images ? [...facts, { type: 'amend', id, amend }] : [];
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
  if (name === 'web_search_call')
    return { id, status: 'done', kind: 'tool', ...webToolOf(call.action ?? {}) };
  if (name === 'view_image' && args.path) return { ...running, kind: 'tool', ...viewOf(args.path) };
  if (name === 'exec') {
    const { input = '' } = call;
    return {
      ...running,
      kind: 'tool',
      action: 'other',
      name: 'Script',
      argument: firstStatement(input),
      input,
    };
  }
  return {
    ...running,
    kind: 'tool',
    ...callOf(name, call.input === undefined ? args : { script: call.input }),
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
