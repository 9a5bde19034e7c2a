/** Codex's transcripts: `sessions/YYYY/MM/DD/rollout-<time>-<thread id>.jsonl`. */
import { existsSync, globSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { TranscriptFact, Transcripts } from '../engine.ts';
import { textOf } from '../facts.ts';
import type { Change, Item, TurnError } from './frames.ts';
import { factsOf, failureOf } from './items.ts';

interface Line {
  type?: string;
  payload?: {
    type?: string;
    role?: string;
    turn_id?: string;
    item?: StoredItem;
    error?: TurnError | null;
    internal_chat_message_metadata_passthrough?: { content_item_kinds?: string[] };
  };
}

/** An item on disk has the API's fields in snake case, and these in another shape. */
interface StoredItem {
  type: string;
  content?: { text?: string }[];
  summary_text?: string[];
  raw_content?: string[];
  cwd?: string;
  tool?: string;
  duration?: { secs: number; nanos: number };
  changes?: Record<string, Change['kind'] & { content?: string; unified_diff?: string }>;
}

export function codexTranscripts(env: NodeJS.ProcessEnv): Transcripts {
  const home = env.CODEX_HOME || join(homedir(), '.codex');
  const found = new Map<string, string>();
  return {
    locate(threadId) {
      const known = found.get(threadId);
      if (known && existsSync(known)) return known;
      const pattern = `{sessions/*/*/*,archived_sessions}/rollout-*-${threadId}.jsonl`;
      const [path] = globSync(pattern, { cwd: home });
      if (path) found.set(threadId, join(home, path));
      return path && join(home, path);
    },
    read: (line) => read(line as Line),
  };
}

function read({ payload = {} }: Line): TranscriptFact[] {
  switch (payload.type) {
    case 'item_completed': {
      if (!payload.item) return [];
      const facts = factsOf(fromDisk(payload.item), payload.turn_id ?? '', true);
      return payload.item.type === 'UserMessage'
        ? [...facts, { type: 'turn', state: 'begun' }]
        : facts;
    }
    case 'message': {
      // The model's copy of a message is written first, and only the item after it has the id.
      const kinds = payload.internal_chat_message_metadata_passthrough?.content_item_kinds ?? [];
      return kinds.some((kind) => kind.startsWith('user.')) ? [{ type: 'anonymous-input' }] : [];
    }
    case 'task_complete':
      return [
        ...failureOf(payload.turn_id ?? '', payload.error),
        { type: 'turn', state: 'finished' },
      ];
    case 'turn_aborted':
      return [{ type: 'turn', state: 'aborted' }];
    default:
      return [];
  }
}

function fromDisk(stored: StoredItem): Item {
  const { type, content, cwd, tool, duration, changes } = stored;
  const item = Object.fromEntries(
    Object.entries(stored).map(([key, value]) => [camel(key), value]),
  );
  item.type = type.replace(/^./, (first) => first.toLowerCase());
  if (type === 'AgentMessage') item.text = textOf(content);
  if (type === 'Reasoning')
    [item.summary, item.content] = [stored.summary_text, stored.raw_content];
  if (type === 'CollabAgentToolCall' && tool) item.tool = camel(tool);
  if (cwd?.startsWith('file:')) item.cwd = fileURLToPath(cwd);
  if (duration) item.durationMs = duration.secs * 1000 + Math.floor(duration.nanos / 1e6);
  if (changes) {
    item.changes = Object.entries(changes).map(([path, kind]): Change => {
      return { path, kind, diff: kind.unified_diff ?? kind.content ?? '' };
    });
  }
  return item as Item;
}

function camel(name: string): string {
  return name.replaceAll(/_(.)/g, (_, letter: string) => letter.toUpperCase());
}
