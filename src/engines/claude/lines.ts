/** Turns Claude's messages into rows, the same whether they come live or from a transcript. */
import { stripVTControlCharacters } from 'node:util';
import type { RowStatus } from '../../protocol/rows.ts';
import type { RowFact, TranscriptFact } from '../engine.ts';
import {
  abortedFacts,
  asText,
  compactedFact,
  endFact,
  noticeFact,
  rowFact,
  textOf,
  turnFact,
} from '../facts.ts';
import type { Block, Line } from './records.ts';
import { factsOfResult, imagesIn, rowOfCall } from './tools.ts';

type Content = string | Block[] | undefined;

const TASK_STATUSES: Record<string, RowStatus> = { completed: 'done', failed: 'failed' };

export function factsOfLine(line: Line, offset: number): TranscriptFact[] {
  const id = line.uuid ?? `${line.sessionId}@${offset}`;
  switch (line.type) {
    case 'assistant': {
      const stop = line.message?.stop_reason;
      const ends = stop && stop !== 'tool_use' && stop !== 'pause_turn';
      return [...replyFacts(line, id), ...(ends ? [turnFact('finished')] : [])];
    }
    case 'user':
      return [
        ...imagesIn(line.message?.content).facts,
        ...resultFacts(line),
        ...userFacts(line, id),
      ];
    case 'attachment': {
      const { type, prompt, commandMode, source_uuid: sent = id } = line.attachment ?? {};
      if (type !== 'queued_command') return [];
      return [
        ...imagesIn(prompt).facts,
        ...(commandMode === 'prompt' ? messageFacts : inputFacts)([sent], prompt),
      ];
    }
    case 'system':
      if (line.subtype === 'compact_boundary') return [compactedFact(id)];
      if (line.subtype === 'turn_duration') return [turnFact('finished')];
      return line.subtype === 'local_command' ? inputFacts([id], line.content ?? '') : [];
    default:
      return [];
  }
}

export function replyFacts(line: Line, uuid: string): RowFact[] {
  const { id: messageId, model, content = [] } = line.message ?? {};
  if (line.error || line.isApiErrorMessage) return [noticeFact(uuid, 'error', textOf(content))];
  const isSynthetic = model === '<synthetic>';
  // The filler that Claude writes when it resumes a turn that was cut short.
  if (isSynthetic && textOf(content) === 'No response requested.') return [];
  return blocksOf(content).flatMap((block, index) => {
    const streamed = line.apiBlockIndex !== undefined && !isSynthetic && !line.isSidechain;
    const own = streamed ? blockId(messageId, line.apiBlockIndex) : uuid;
    return blockFact(block, index > 0 ? `${own}:${index}` : own, line);
  });
}

export function resultFacts(line: Line): RowFact[] {
  const results = blocksOf(line.message?.content).filter(({ type }) => type === 'tool_result');
  return results.flatMap((block) => factsOfResult(block, line));
}

export function blockId(messageId: string | undefined, index: number | undefined): string {
  return `${messageId}:${index}`;
}

export function taskStatus(status = ''): RowStatus {
  return TASK_STATUSES[status] ?? 'interrupted';
}

function blockFact(
  { type, id: callId, name, input = {}, ...block }: Block,
  id: string,
  line: Line,
): RowFact | [] {
  if (callId && name) {
    const row = rowOfCall({ id: callId, name, input });
    return row ? rowFact(row) : [];
  }
  const text = block.text ?? block.thinking;
  if (text === undefined) {
    // Encrypted reasoning has nothing to show. Any other block is of a kind that is new.
    return type === 'redacted_thinking'
      ? []
      : rowFact({
          id,
          kind: 'tool',
          status: 'done',
          action: 'other',
          name: type,
          argument: '',
          input: asText(block),
        });
  }
  if (!text.trim()) return [];
  const status = line.isAbortedMidStream ? 'interrupted' : 'done';
  return rowFact({ id, kind: type === 'thinking' ? 'reasoning' : 'assistant', status, text });
}

function userFacts(line: Line, id: string): TranscriptFact[] {
  const blocks = blocksOf(line.message?.content);
  if (line.isMeta || line.isCompactSummary || line.noCommandRan) return [];
  if (blocks.some(({ type }) => type === 'tool_result')) return [];
  const text = textOf(blocks);
  const ids = [...new Set([...(line.mergedSendUuids ?? []), id])];
  // A person's own words can look like anything, and they are the proof of a delivery.
  if (line.promptSource === 'sdk') return messageFacts(ids, blocks);
  return text.startsWith('[Request interrupted by user')
    ? abortedFacts(id)
    : inputFacts(ids, blocks, line.parentUuid);
}

/** Claude files much under "user" that nobody typed, each kind in a tag of its own. */
function inputFacts(ids: string[], content: Content, parent?: string | null): TranscriptFact[] {
  const [id = '', text] = [ids.at(-1), textOf(content)];
  const inner = (tag: string): string | undefined =>
    new RegExp(`<${tag}>([^]*?)</${tag}>`).exec(text)?.[1]?.trim();
  switch (/^<([\w-]+)>/.exec(text)?.[1]) {
    case 'task-notification': {
      const call = inner('tool-use-id');
      const ended =
        call && inner('status')
          ? [endFact(call, taskStatus(inner('status')), inner('result'))]
          : [];
      return [...ended, turnFact('begun')];
    }
    case 'command-name':
    case 'command-message':
      return messageFacts(ids, `${inner('command-name')} ${inner('command-args') ?? ''}`.trim());
    case 'bash-input':
      return [rowFact({ id, kind: 'command', status: 'done', command: inner('bash-input') ?? '' })];
    case 'bash-stdout': {
      const output = [inner('bash-stdout'), inner('bash-stderr')].filter(Boolean).join('\n');
      return [endFact(parent ?? id, 'done', output)];
    }
    case 'local-command-stdout':
    case 'local-command-stderr': {
      const said = inner('local-command-stdout') ?? inner('local-command-stderr');
      const isNews = said && !/^\S*(Compacted|Set model to)/.test(said);
      return [
        ...(isNews ? [noticeFact(id, 'info', stripVTControlCharacters(said))] : []),
        turnFact('finished'),
      ];
    }
    default:
      return messageFacts(ids, content);
  }
}

function messageFacts(ids: string[], content: Content): TranscriptFact[] {
  const [text, { images }] = [textOf(content), imagesIn(content)];
  return [
    ...ids.map((id) => rowFact({ id, kind: 'user', status: 'done', text, images })),
    turnFact('begun'),
  ];
}

function blocksOf(content: Content = []): Block[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : content;
}
