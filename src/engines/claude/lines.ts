/** Turns Claude's messages into rows, the same whether they come live or from a transcript. */
import type { RowFact, TranscriptFact } from '../engine.ts';
import { argumentOf, asText, endFact, noticeFact, rowFact, textOf, turnFact } from '../facts.ts';
import { inputFacts, messageFacts, taskEndFacts, userFacts } from './inputs.ts';
import { apiErrorFacts, attachmentFacts, boundaryFacts, fillerFacts } from './notices.ts';
import { composerOf } from './prompts.ts';
import { blocksOf, type Block, type Earlier, type Line } from './records.ts';
import { factsOfResult, imagesIn, rowOfCall } from './tools.ts';

export function factsOfLine(line: Line, offset: number, earlier: Earlier): TranscriptFact[] {
  const id = line.uuid ?? `${line.sessionId}@${offset}`;
  switch (line.type) {
    case 'assistant':
      return [
        ...(isFiller(line) ? fillerFacts(id, earlier) : replyFacts(line, id)),
        ...turnFacts(line),
      ];
    case 'user':
      return [
        ...imagesIn(line.message?.content).facts,
        ...resultFacts(line),
        ...userFacts(line, id, earlier),
      ];
    case 'attachment': {
      if (!line.attachment) return [];
      const { type, prompt, commandMode, source_uuid: sent = id } = line.attachment;
      if (type !== 'queued_command') return attachmentFacts(line.attachment, id);
      const input =
        commandMode === 'prompt'
          ? messageFacts([sent], prompt, composerOf(line))
          : inputFacts([sent], prompt);
      return [...imagesIn(prompt).facts, ...input];
    }
    case 'queue-operation':
      // If Claude ends before it reads the notification, this is the only record of it.
      return line.content?.startsWith('<task-notification>') ? taskEndFacts(line.content) : [];
    case 'system':
      return systemFacts(line, id, earlier);
    default:
      return [];
  }
}

function systemFacts(line: Line, id: string, earlier: Earlier): TranscriptFact[] {
  switch (line.subtype) {
    case 'compact_boundary':
      return boundaryFacts(line, id);
    case 'api_error':
      return apiErrorFacts(line, id, earlier);
    case 'informational': {
      // In Reins's own runs, a message that a hook has blocked shows as refused.
      const isNews = line.preventContinuation && line.entrypoint !== 'sdk-ts';
      return isNews ? [noticeFact(id, 'error', line.content ?? ''), turnFact('finished')] : [];
    }
    case 'turn_duration':
      return [turnFact('finished')];
    case 'local_command':
      // Such a command starts no turn, and may have no output to end one.
      return inputFacts([id], line.content ?? '').filter(
        (fact) => fact.type !== 'turn' || fact.state !== 'begun',
      );
    default:
      return [];
  }
}

function turnFacts({ message, apiBlockIndex }: Line): TranscriptFact[] {
  const stop = message?.stop_reason;
  if (stop === 'tool_use' || stop === 'pause_turn') return [turnFact('begun')];
  if (stop) return [turnFact('finished')];
  // Earlier versions may give no reason at all. There, text is the end unless a call follows.
  if (apiBlockIndex !== undefined) return [];
  return [turnFact(textOf(message?.content) ? 'finished' : 'begun')];
}

/** What Claude writes when it resumes a conversation that does not end with an answer. */
function isFiller({ message }: Line): boolean {
  return message?.model === '<synthetic>' && textOf(message.content) === 'No response requested.';
}

export function replyFacts(line: Line, uuid: string): RowFact[] {
  const { id: messageId, model, content = [] } = line.message ?? {};
  if (line.error || line.isApiErrorMessage) return [noticeFact(uuid, 'error', textOf(content))];
  const isSynthetic = model === '<synthetic>';
  if (isFiller(line)) return [];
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

function blockFact(
  { type, id: callId, name, input = {}, ...block }: Block,
  id: string,
  line: Line,
): RowFact | [] {
  if (callId && name) {
    const row = rowOfCall({ id: callId, name, input });
    return row ? rowFact(row) : [];
  }
  // The API runs some tools itself, and puts their results in the reply.
  if (block.tool_use_id) {
    const failed = asText(block.content)?.includes('"error_code"');
    return endFact(block.tool_use_id, failed ? 'failed' : 'done', asText(block.content));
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
          argument: argumentOf(block),
          input: asText(block),
        });
  }
  if (!text.trim()) return [];
  const status = line.isAbortedMidStream ? 'interrupted' : 'done';
  return rowFact({ id, kind: type === 'thinking' ? 'reasoning' : 'assistant', status, text });
}
