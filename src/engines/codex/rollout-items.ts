/** Gives an item of a rollout the shape that it had live. */
import { fileURLToPath } from 'node:url';
import { textOf } from '../facts.ts';
import type { Change, Item } from './frames.ts';
import type { StoredChanges, StoredItem } from './rollout-records.ts';

/** On disk these all have the type `Extension`, and a `kind`. */
const EXTENSIONS: Record<string, Item['type']> = {
  'web.search': 'webSearch',
  'clock.sleep': 'sleep',
  'image_gen.generation': 'imageGeneration',
};

export function fromDisk(stored: StoredItem): Item {
  const { type, kind = '', content, cwd, path, tool, duration, changes } = stored;
  const item = Object.fromEntries(
    Object.entries(stored).map(([key, value]) => [camel(key), value]),
  );
  item.type = EXTENSIONS[kind] ?? type.replace(/^./, (first) => first.toLowerCase());
  if (type === 'AgentMessage') item.text = textOf(content);
  if (type === 'Reasoning') {
    item.summary = stored.summary_text ?? [];
    item.content = stored.raw_content;
  }
  if (type === 'EnteredReviewMode') item.review = stored.user_facing_hint;
  if (type === 'CollabAgentToolCall' && tool) item.tool = camel(tool);
  if (cwd?.startsWith('file:')) item.cwd = fileURLToPath(cwd);
  if (path?.startsWith('file:')) item.path = fileURLToPath(path);
  if (duration) item.durationMs = duration.secs * 1000 + Math.floor(duration.nanos / 1e6);
  if (changes) item.changes = changesOf(changes);
  return item as Item;
}

export function changesOf(changes: StoredChanges): Change[] {
  return Object.entries(changes).map(([path, kind]) => ({
    path,
    kind,
    diff: kind.unified_diff ?? kind.content ?? '',
  }));
}

function camel(name: string): string {
  return name.replaceAll(/_(.)/g, (_, letter: string) => letter.toUpperCase());
}
