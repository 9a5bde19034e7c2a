/**
 * Turns a rollout's lines into rows. A `paginated` file holds each item as it was seen live. An
 * older file holds events without ids, and the tool calls as the model made them.
 */
import type { Entry, Reader, TranscriptFact } from '../engine.ts';
import { asText, compactedFact, endFact, noticeFact, rowFact, textOf, turnFact } from '../facts.ts';
import { editsOf, factsOf, statusOf } from './items.ts';
import { promptIn } from './prompts.ts';
import { callIdOf, itemlessFacts, olderCallFacts, shellEscapeFacts } from './rollout-calls.ts';
import { changesOf, fromDisk } from './rollout-items.ts';
import {
  payloadsIn,
  type Earlier,
  type Line,
  type Payload,
  type StoredItem,
} from './rollout-records.ts';
import { abortFacts, completionFacts, startFacts, subagentAnswerFacts } from './rollout-turns.ts';
import { drawingOf, generatedPicture, picturesAt, picturesIn } from './tool-items.ts';
import { usageReader } from './usage.ts';

export function readerFor(first: Line | undefined): Reader {
  const { history_mode: mode, subagent_history_start_ordinal: ownFrom = 0 } = first?.payload ?? {};
  const hasLiveIds = mode === 'paginated';
  const usageIn = usageReader();
  return {
    hasLiveIds,
    read(entry, earlier) {
      const { line, offset } = entry as Entry<Line>;
      // A subagent's file starts with a copy of its parent's.
      if (!line.payload || (line.ordinal ?? ownFrom) < ownFrom) return [];
      // The time tells apart lines that come to have the same offset when a file is rewritten.
      const id = `${offset}@${line.timestamp}`;
      const usage = usageIn(line, earlier as Earlier);
      if (usage.length > 0) return usage;
      const inFormat = hasLiveIds ? itemlessFacts : olderFacts;
      return (
        commonFacts(line.payload, earlier as Earlier, id) ??
        inFormat(line.payload, earlier as Earlier, id)
      );
    },
  };
}

function commonFacts(payload: Payload, earlier: Earlier, id: string): TranscriptFact[] | undefined {
  const { item, turn_id: turnId = id } = payload;
  switch (payload.type) {
    case 'item_completed':
      return item ? itemFacts(item, turnId, earlier) : [];
    case 'agent_message':
      return payload.author ? subagentAnswerFacts(payload, earlier) : undefined;
    case 'message': {
      // The model's copy of a message is written first, and only the line after it has the id.
      const kinds = payload.internal_chat_message_metadata_passthrough?.content_item_kinds ?? [];
      const isTyped = (_: unknown, index: number): boolean => kinds[index] === 'user.text';
      return kinds.some((kind) => kind.startsWith('user.'))
        ? [{ type: 'anonymous-input', text: textOf(payload.content?.filter(isTyped)) }]
        : undefined;
    }
    case 'task_started':
      return startFacts(earlier);
    case 'task_complete':
      return completionFacts(payload, turnId, earlier);
    case 'turn_aborted':
      return abortFacts(payload, turnId);
    default:
      return undefined;
  }
}

/** Messages come from events alone: the model's copies repeat them, among injected context. */
function olderFacts(payload: Payload, earlier: Earlier, id: string): TranscriptFact[] {
  const text = payload.message ?? payload.text ?? '';
  switch (payload.type) {
    case 'user_message': {
      const urls = payload.local_images?.length ? attachedPictures(earlier) : payload.images;
      return messageFacts(payload.client_id ?? id, text, urls ?? []);
    }
    case 'agent_message': {
      if (typeof payload.message !== 'string' || !text.trim()) return [];
      // The oldest files do not record the end of a turn.
      const turn = turnFact(payload.phase === 'commentary' ? 'begun' : 'finished');
      return [rowFact({ id, kind: 'assistant', status: 'done', text }), turn];
    }
    case 'image_generation_call': {
      const { images, facts } = generatedPicture(asText(payload.result));
      const status = images ? 'done' : 'failed';
      return [
        ...facts,
        rowFact({ id, kind: 'tool', status, ...drawingOf(payload.revised_prompt), images }),
      ];
    }
    case 'mcp_tool_call_end': {
      const failed =
        typeof payload.result === 'object' && (payload.result.Err ?? payload.result.Ok?.isError);
      return failed ? [endFact(callIdOf(payload, id), 'failed')] : [];
    }
    case 'agent_reasoning':
    case 'agent_reasoning_raw_content':
      return text.trim() ? [rowFact({ id, kind: 'reasoning', status: 'done', text })] : [];
    case 'patch_apply_end': {
      const status = statusOf(payload.status) ?? (payload.success ? 'done' : 'failed');
      const edits = editsOf(changesOf(payload.changes ?? {}));
      return [
        rowFact({
          id: callIdOf(payload, id),
          kind: 'edit',
          status,
          ...edits,
          output: payload.stderr || undefined,
        }),
      ];
    }
    case 'context_compacted':
      return [compactedFact(id)];
    case 'error':
      return [noticeFact(id, 'error', text)];
    case 'thread_rolled_back':
      return rollback(payload.num_turns ?? 0, earlier);
    case 'message':
      return payload.role === 'user' ? shellEscapeFacts(textOf(payload.content), id) : [];
    default:
      return olderCallFacts(payload, id);
  }
}

function itemFacts(stored: StoredItem, turnId: string, earlier: Earlier): TranscriptFact[] {
  const item = fromDisk(stored);
  const facts = factsOf(item, turnId, true);
  const [said] = facts;
  if (said?.type !== 'row') return facts;
  if (said.row.kind === 'tool') {
    const { images, facts: pictures } = picturesIn(item);
    return [...pictures, rowFact({ ...said.row, images })];
  }
  if (said.row.kind !== 'user') return facts;
  const parts = stored.content ?? [];
  const hasFiles = parts.some(({ type }) => type === 'local_image');
  const urls = hasFiles ? attachedPictures(earlier) : parts.map((part) => part.image_url);
  return messageFacts(said.row.id, textOf(parts), urls);
}

function messageFacts(id: string, text: string, urls: (string | undefined)[]): TranscriptFact[] {
  const { images, facts } = picturesAt(urls);
  const row = rowFact({ id, kind: 'user', status: 'done', ...promptIn(text), images });
  return [...facts, row, turnFact('begun')];
}

/** A message only names its picture files. The model's copy, just before it, has their bytes. */
function attachedPictures(earlier: Earlier): (string | undefined)[] {
  const copy = payloadsIn(earlier).find(
    ({ role, type }) => role === 'user' || type === 'task_started',
  );
  return copy?.content?.map((part) => part.image_url) ?? [];
}

/** Turns that an earlier rollback has dropped already do not count. */
function rollback(turns: number, earlier: Earlier): TranscriptFact[] {
  let left = turns;
  for (const { line, offset } of left > 0 ? earlier() : []) {
    if (line.payload?.type === 'thread_rolled_back') left += line.payload.num_turns ?? 0;
    if (line.payload?.type === 'user_message' && --left === 0) return [{ type: 'branch', offset }];
  }
  return [];
}
