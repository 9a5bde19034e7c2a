/** Turns Claude's tool calls into rows, and their results into changes to those rows. */
import { readFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import type {
  ChecklistItem,
  ContentOf,
  Question,
  RowContent,
  RowStatus,
} from '../../protocol/rows.ts';
import { describeEdits, formatHunks, hunksBetween } from '../edits.ts';
import type { RowFact } from '../engine.ts';
import { argumentOf, asText, inlineImages, rowFact, textOf } from '../facts.ts';
import {
  blocksOf,
  type Block,
  type Line,
  type ToolCall,
  type ToolInput,
  type ToolResult,
} from './records.ts';

const STATES: Record<string, ChecklistItem['state']> = { in_progress: 'active', completed: 'done' };

const REFUSED = /^The user doesn't want to (proceed with this tool use|take this action)/;

const KNOWN_TOOLS: Record<string, Pick<ContentOf<'tool'>, 'action' | 'name'>> = {
  Read: { action: 'read', name: 'Read' },
  Grep: { action: 'search', name: 'Search' },
  Glob: { action: 'search', name: 'Find' },
  WebFetch: { action: 'web', name: 'Fetch' },
  WebSearch: { action: 'web', name: 'Search the web' },
  ToolSearch: { action: 'search', name: 'Find tools' },
  TaskOutput: { action: 'other', name: 'Read the output of' },
};

/** The row of a call that has no result yet. The calls that keep the task list share one row. */
export function rowOfCall({ id, name, input }: ToolCall): RowContent | undefined {
  const running = { id, status: 'running' } as const;
  switch (name) {
    case 'Bash':
    case 'PowerShell':
      return { ...running, kind: 'command', command: input.command ?? '' };
    case 'Write':
    case 'Edit':
    case 'MultiEdit': {
      const hunks = (input.edits ?? [input]).map((edit) =>
        hunksBetween(edit.old_string ?? '', edit.new_string ?? edit.content ?? ''),
      );
      const change = name === 'Write' ? 'add' : 'update';
      const path = input.file_path ?? '';
      return {
        ...running,
        kind: 'edit',
        ...describeEdits([{ path, change, hunks: hunks.join('') }]),
      };
    }
    case 'Agent':
    case 'Task':
      return {
        ...running,
        kind: 'subagent',
        title: input.description ?? name,
        input: input.prompt,
      };
    case 'AskUserQuestion':
      return { ...running, kind: 'question', blocking: true, questions: questionsOf(input) };
    case 'ExitPlanMode':
      return { ...running, kind: 'plan', text: input.plan ?? '' };
    case 'TodoWrite': {
      const items = (input.todos ?? []).map(({ content, status }) => itemOf(content, status));
      return { id, status: 'done', kind: 'checklist', items };
    }
    case 'TaskCreate':
    case 'TaskUpdate':
      return undefined;
    default: {
      const tool = KNOWN_TOOLS[name] ?? { action: 'other', name: toolName(name) };
      const path = input.file_path ?? input.notebook_path;
      const purpose = /\bdescription: *(['"`])(.+?)\1/.exec(input.script ?? '')?.[2];
      const argument =
        path ?? input.pattern ?? input.url ?? input.query ?? purpose ?? argumentOf(input);
      return { ...running, kind: 'tool', ...tool, argument, path, input: asText(input) };
    }
  }
}

export function factsOfResult(block: Block, line: Line): RowFact[] {
  const result = typeof line.toolUseResult === 'object' ? (line.toolUseResult ?? {}) : {};
  const goesOn = result.backgroundTaskId !== undefined || result.status === 'async_launched';
  if (goesOn || !block.tool_use_id) return [];
  if (result.statusChange ?? result.task?.subject) return taskListFacts(result, line);
  const text = resultText(block);
  const status = statusOf(block, line, result);
  const { images } = imagesIn(block.content);
  const reason = line.entrypoint === 'cli' && line.userFeedback;
  const decision = reason && ({ choice: 'no', reason, by: 'a terminal' } as const);
  const outcome = { status, ...(images && { images }), ...(decision && { decision }) };
  const amend = (row: RowContent): RowContent => withResult({ ...row, ...outcome }, text, result);
  return [{ type: 'amend', id: block.tool_use_id, amend }];
}

/** To the model, a call that was declined or stopped is an error like any other. */
function statusOf(block: Block, line: Line, result: ToolResult): RowStatus {
  const { toolCallEnded: ending = '', toolDenialKind: denial } = line;
  if (result.interrupted || /^(end_unknown|stopped_during_run)$/.test(ending)) return 'interrupted';
  if (!block.is_error) return 'done';
  const text = textOf(block.content);
  if (denial === 'interrupted' || text.startsWith('[Request interrupted')) return 'interrupted';
  return denial || REFUSED.test(text) ? 'declined' : 'failed';
}

/** A result without the markup and instructions that are meant for the model. */
function resultText({ content }: Block): string {
  const text = textOf(blocksOf(content).map((part) => ({ text: part.text ?? part.tool_name })));
  if (REFUSED.test(text)) return '';
  const reminder = text.trimEnd().endsWith('</system-reminder>')
    ? text.lastIndexOf('\n<system-reminder>')
    : -1;
  const own = reminder < 0 ? text : text.slice(0, reminder);
  return own.replaceAll(/<\/?(tool_use_error|persisted-output)>/g, '');
}

/** The images in a message, those in its tool results included. */
export function imagesIn(content: string | Block[] | undefined): ReturnType<typeof inlineImages> {
  const blocks = Array.isArray(content) ? content : [];
  const all = blocks.flatMap((block) => (Array.isArray(block.content) ? block.content : block));
  return inlineImages(
    all.flatMap(({ source }) => (source ? { type: source.media_type, data: source.data } : [])),
  );
}

export function questionsOf({ questions = [] }: ToolInput): Question[] {
  return questions.map(({ question, header, multiSelect, options = [] }) => ({
    text: question,
    header,
    multiple: multiSelect,
    options: options.map(({ label, description }) => ({ label, description })),
  }));
}

/** `mcp__server__tool` reads as `server.tool`. */
export function toolName(name: string): string {
  return name.replace(/^mcp__(.+?)__/, '$1.');
}

/** Output that Claude has put in a file of its own. Nothing if that file has been swept. */
export function savedOutput(path: string | undefined): string | undefined {
  if (!path || !['tool-results', 'tasks'].includes(basename(dirname(path)))) return undefined;
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return undefined;
  }
}

function withResult(row: RowContent, text: string, result: ToolResult): RowContent {
  switch (row.kind) {
    case 'command': {
      const [heading = '', code] =
        /^Exit code (\d+)\n?/.exec(row.status === 'done' ? '' : text) ?? [];
      const output = savedOutput(result.persistedOutputPath) ?? text.slice(heading.length);
      const isEmpty = !output || output === '(Bash completed with no output)';
      const failedWith = code === undefined ? undefined : Number(code);
      return {
        ...row,
        exitCode: row.status === 'done' ? 0 : failedWith,
        output: isEmpty ? undefined : output,
      };
    }
    case 'edit': {
      if (row.status !== 'done') return { ...row, output: text || undefined };
      if (!result.filePath || !result.structuredPatch?.length) return row;
      const hunks = formatHunks(result.structuredPatch);
      return { ...row, ...describeEdits([{ path: result.filePath, change: 'update', hunks }]) };
    }
    case 'question': {
      const { answers } = result;
      if (!answers) return row;
      return { ...row, answers: row.questions.map((question) => [answers[question.text] ?? '']) };
    }
    case 'plan':
      return { ...row, text: result.plan ?? row.text };
    case 'subagent':
      return { ...row, output: textOf(result.content) || text };
    case 'tool':
      return { ...row, output: result.task?.output ?? (text || undefined) };
    default:
      return row;
  }
}

/** Tasks are numbered from 1 through a conversation, so each has its place in one list. */
function taskListFacts({ task, taskId, statusChange }: ToolResult, line: Line): RowFact[] {
  const id = `tasks:${line.sessionId}`;
  const index = Number(task?.id ?? taskId) - 1;
  const change = (update: (items: ChecklistItem[]) => ChecklistItem[]): RowFact => ({
    type: 'amend',
    id,
    amend: (row) => (row.kind === 'checklist' ? { ...row, items: update(row.items) } : row),
  });
  if (statusChange) {
    const moved = (item: ChecklistItem, at: number): ChecklistItem =>
      at === index ? itemOf(item.text, statusChange.to) : item;
    return [change((items) => items.map(moved))];
  }
  if (!task?.subject || !(index >= 0)) return [];
  const item = itemOf(task.subject, 'pending');
  if (index === 0) return [rowFact({ id, kind: 'checklist', status: 'done', items: [item] })];
  return [change((items) => (index < items.length ? items : [...items, item]))];
}

function itemOf(text: string, status: string): ChecklistItem {
  return { text, state: STATES[status] ?? 'pending' };
}
