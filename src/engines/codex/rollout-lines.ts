/**
 * Turns a rollout's lines into rows. A `paginated` file holds each item as it was seen live. An
 * older file holds events without ids, and the tool calls as the model made them.
 */
import { fileURLToPath } from 'node:url';
import type { Entry, Reader, TranscriptFact } from '../engine.ts';
import {
  abortedFacts,
  compactedFact,
  inlineImages,
  noticeFact,
  rowFact,
  textOf,
  turnFact,
} from '../facts.ts';
import type { Change, Item } from './frames.ts';
import { editsOf, factsOf, failureOf } from './items.ts';
import { callIdOf, itemlessFacts, olderCallFacts, shellEscapeFacts } from './rollout-calls.ts';
import type { Line, Payload, StoredChanges, StoredItem } from './rollout-records.ts';
import { usageReader } from './usage.ts';

export type Earlier = () => Iterable<Entry<Line>>;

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
      return commonFacts(line.payload, id) ?? inFormat(line.payload, earlier as Earlier, id);
    },
  };
}

function commonFacts(payload: Payload, id: string): TranscriptFact[] | undefined {
  const { item, turn_id: turnId = id } = payload;
  switch (payload.type) {
    case 'item_completed': {
      if (!item) return [];
      const facts = factsOf(fromDisk(item), turnId, true);
      const [said] = facts;
      if (said?.type === 'row' && said.row.kind === 'tool') {
        const { images, facts: stored } = imagesAt(
          item.content_items?.map((part) => part.imageUrl),
        );
        return [...stored, rowFact({ ...said.row, images })];
      }
      if (item.type !== 'UserMessage' || said?.type !== 'row') return facts;
      return messageFacts(
        said.row.id,
        textOf(item.content),
        item.content?.map((part) => part.image_url),
      );
    }
    case 'message': {
      // The model's copy of a message is written first, and only the line after it has the id.
      const kinds = payload.internal_chat_message_metadata_passthrough?.content_item_kinds ?? [];
      const isTyped = (_: unknown, index: number): boolean => kinds[index] === 'user.text';
      return kinds.some((kind) => kind.startsWith('user.'))
        ? [{ type: 'anonymous-input', text: textOf(payload.content?.filter(isTyped)) }]
        : undefined;
    }
    case 'task_complete':
      return [...failureOf(turnId, payload.error), turnFact('finished')];
    case 'turn_aborted':
      return abortedFacts(`${turnId}:aborted`);
    default:
      return undefined;
  }
}

/** Messages come from events alone: the model's copies repeat them, among injected context. */
function olderFacts(payload: Payload, earlier: Earlier, id: string): TranscriptFact[] {
  const text = payload.message ?? payload.text ?? '';
  switch (payload.type) {
    case 'user_message':
      return messageFacts(payload.client_id ?? id, text, payload.images ?? []);
    case 'agent_message':
      return typeof payload.message === 'string' && text.trim()
        ? [rowFact({ id, kind: 'assistant', status: 'done', text })]
        : [];
    case 'agent_reasoning':
    case 'agent_reasoning_raw_content':
      return text.trim() ? [rowFact({ id, kind: 'reasoning', status: 'done', text })] : [];
    case 'patch_apply_end': {
      const status = payload.success ? 'done' : 'failed';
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

function messageFacts(
  id: string,
  text: string,
  urls: (string | undefined)[] | undefined,
): TranscriptFact[] {
  const { images, facts } = imagesAt(urls);
  return [...facts, rowFact({ id, kind: 'user', status: 'done', text, images }), turnFact('begun')];
}

function imagesAt(dataUrls: (string | undefined)[] = []): ReturnType<typeof inlineImages> {
  return inlineImages(
    dataUrls.map((url = '') => {
      const [heading = '', type] = /^data:(.{1,30}?);base64,/.exec(url) ?? [];
      return { type, data: url.slice(heading.length) };
    }),
  );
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

function fromDisk(stored: StoredItem): Item {
  const { type, content, cwd, tool, duration, changes } = stored;
  const item = Object.fromEntries(
    Object.entries(stored).map(([key, value]) => [camel(key), value]),
  );
  item.type = type.replace(/^./, (first) => first.toLowerCase());
  if (type === 'AgentMessage') item.text = textOf(content);
  if (type === 'Reasoning')
    [item.summary, item.content] = [stored.summary_text ?? [], stored.raw_content];
  if (type === 'CollabAgentToolCall' && tool) item.tool = camel(tool);
  if (cwd?.startsWith('file:')) item.cwd = fileURLToPath(cwd);
  if (duration) item.durationMs = duration.secs * 1000 + Math.floor(duration.nanos / 1e6);
  if (changes) item.changes = changesOf(changes);
  return item as Item;
}

function changesOf(changes: StoredChanges): Change[] {
  return Object.entries(changes).map(([path, kind]) => ({
    path,
    kind,
    diff: kind.unified_diff ?? kind.content ?? '',
  }));
}

function camel(name: string): string {
  return name.replaceAll(/_(.)/g, (_, letter: string) => letter.toUpperCase());
}
