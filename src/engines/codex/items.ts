/** Turns Codex's items into rows, the same whether they come live or from a rollout file. */
import { basename } from 'node:path';
import { join, split } from 'shlex';
import type { ChecklistItem, Question, RowContent, RowStatus } from '../../protocol/rows.ts';
import { describeEdits, hunksBetween, type FileEdit } from '../edits.ts';
import type { RowFact } from '../engine.ts';
import { argumentOf, compactedFact, endFact, noticeFact, rowFact, textOf } from '../facts.ts';
import type { AskedQuestion, Change, Item, Step, TurnError } from './frames.ts';
import { promptIn } from './prompts.ts';
import { toolOf } from './tool-items.ts';

const STATUSES: Record<string, RowStatus> = {
  inProgress: 'running',
  completed: 'done',
  failed: 'failed',
  errored: 'failed',
  declined: 'declined',
  interrupted: 'interrupted',
};

const STEP_STATES: Record<string, ChecklistItem['state']> = {
  inProgress: 'active',
  in_progress: 'active',
  completed: 'done',
};

/** An item's id is unique only within its turn. */
export const rowId = (turnId: string, itemId: string): string => `${turnId}:${itemId}`;
export const subagentId = (threadId: string): string => `agent:${threadId}`;
export const statusOf = (status = ''): RowStatus | undefined => STATUSES[status];

export function factsOf(item: Item, turnId: string, completed: boolean): RowFact[] {
  const id = rowId(turnId, item.id);
  const notice = noticeOf(item, id);
  if (notice) return completed ? [notice] : [];
  if (item.type === 'subAgentActivity') return [activityOf(item)].flat();
  if (item.type === 'collabAgentToolCall') return olderActivityOf(item);
  const row = rowOf(item, id, completed ? (statusOf(item.status) ?? 'done') : 'running');
  // Text gets its row with its first piece, and a message only once it is on disk.
  const isEarly = !completed && (row.kind === 'question' || 'text' in row);
  const isBlank = row.kind !== 'user' && 'text' in row && !row.text.trim();
  return isEarly || isBlank ? [] : [rowFact(row)];
}

export function failureOf(turnId: string, error: TurnError | null | undefined): RowFact[] {
  return error ? [noticeFact(rowId(turnId, 'error'), 'error', error.message)] : [];
}

/** A turn has one checklist, which each update replaces. */
export function checklistFact(turnId: string, steps: Step[]): RowFact {
  return rowFact(checklistOf(rowId(turnId, 'checklist'), steps));
}

export function checklistOf(id: string, steps: Step[]): RowContent {
  const items = steps.map(({ step, status }) => ({
    text: step,
    state: STEP_STATES[status] ?? 'pending',
  }));
  return { id, kind: 'checklist', status: 'done', items };
}

export function questionsOf(asked: AskedQuestion[]): Question[] {
  return asked.map(({ question, header, options, isSecret }) => ({
    text: question,
    header,
    options: options ?? [],
    secret: isSecret || undefined,
  }));
}

export function titleOfAgent(agentPath: string): string {
  return basename(agentPath).replaceAll('_', ' ');
}

/** The script that Codex wrapped in a shell. Any shell but the system's own stays in view. */
export function commandText(command: string | string[]): string {
  const words = typeof command === 'string' ? wordsOf(command) : command;
  const [shell = '', flag = '', script] = words;
  const isSystemShell = /^((\/usr(\/local)?|\/opt\/homebrew)?\/bin\/)?(ba|z|da)?sh$/.test(shell);
  if (words.length === 3 && isSystemShell && /^-l?c$/.test(flag) && script) return script;
  return typeof command === 'string' ? command : join(command);
}

export function editsOf(changes: Change[]): ReturnType<typeof describeEdits> {
  // The API and the file list them in different orders.
  return describeEdits(changes.toSorted((a, b) => (a.path < b.path ? -1 : 1)).map(editOf));
}

function rowOf(item: Item, id: string, status: RowStatus): RowContent {
  switch (item.type) {
    case 'userMessage':
      return { id: item.clientId ?? id, kind: 'user', status, ...promptIn(textOf(item.content)) };
    case 'agentMessage': {
      if (!item.questions?.length) return { id, kind: 'assistant', status, text: item.text };
      const questions = item.questions.map(({ title, options }) => ({
        text: title,
        options: (options ?? []).map((label) => ({ label })),
      }));
      return { id, kind: 'question', status, blocking: false, questions };
    }
    case 'reasoning': {
      const parts = item.summary.length > 0 ? item.summary : (item.content ?? []);
      return { id, kind: 'reasoning', status, text: parts.join('\n\n') };
    }
    case 'plan':
      return { id, kind: 'plan', status, text: item.text };
    case 'commandExecution':
      return {
        id,
        kind: 'command',
        status,
        command: commandText(item.command),
        cwd: item.cwd,
        exitCode: item.exitCode ?? undefined,
        durationMs: item.durationMs ?? undefined,
        output: item.aggregatedOutput || undefined,
      };
    case 'fileChange':
      return { id, kind: 'edit', status, ...editsOf(item.changes) };
    default:
      return { id, kind: 'tool', status, ...toolOf(item) };
  }
}

function noticeOf(item: Item, id: string): RowFact | undefined {
  switch (item.type) {
    case 'contextCompaction':
      return compactedFact(id);
    case 'hookPrompt':
      return noticeFact(id, 'info', `Hook feedback:\n${textOf(item.fragments)}`);
    case 'enteredReviewMode':
      return noticeFact(id, 'info', `Review started: ${item.review ?? 'current changes'}`);
    case 'exitedReviewMode':
      // Its findings follow as an answer.
      return noticeFact(id, 'info', 'Review finished.');
    default:
      return undefined;
  }
}

function activityOf(item: Extract<Item, { type: 'subAgentActivity' }>): RowFact | [] {
  const id = subagentId(item.agentThreadId);
  const title = titleOfAgent(item.agentPath);
  if (item.kind === 'started') return rowFact({ id, kind: 'subagent', status: 'running', title });
  const status = statusOf(item.kind);
  return status ? endFact(id, status) : [];
}

/** Earlier models start and await subagents through one kind of call. */
function olderActivityOf(item: Extract<Item, { type: 'collabAgentToolCall' }>): RowFact[] {
  const input = item.prompt ?? undefined;
  const title = argumentOf([input]) || 'Subagent';
  const started = (item.tool === 'spawnAgent' ? item.receiverThreadIds : []).map((threadId) =>
    rowFact({ id: subagentId(threadId), kind: 'subagent', status: 'running', title, input }),
  );
  const ended = Object.entries(item.agentsStates ?? {}).flatMap(([threadId, state]) => {
    const status = statusOf(state.status);
    return status ? endFact(subagentId(threadId), status, state.message ?? undefined) : [];
  });
  return [...started, ...ended];
}

function editOf({ path, kind, diff }: Change): FileEdit {
  if (kind.type === 'add') return { path, change: 'add', hunks: hunksBetween('', diff) };
  if (kind.type === 'delete') return { path, change: 'delete', hunks: hunksBetween(diff, '') };
  const hunks = kind.move_path ? diff.replace(/\n\nMoved to: .*$/, '') : diff;
  return { path, change: 'update', movedTo: kind.move_path ?? undefined, hunks };
}

function wordsOf(command: string): string[] {
  try {
    return split(command);
  } catch {
    // Not a POSIX command line, as on Windows.
    return [command];
  }
}
