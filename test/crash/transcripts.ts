// Counts messages in the engines' own files. It shares no code with src/, so that a mistake there
// cannot hide itself here.
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { World } from '../bare-world.ts';

export function transcriptFiles({ env }: World) {
  return globSync([
    join(env.CODEX_HOME, 'sessions/**/*.jsonl'),
    join(env.CLAUDE_CONFIG_DIR, 'projects/*/*.jsonl'),
  ]).toSorted();
}

/** Reads every file, since a message that ran twice may have done so in two conversations. */
export function readTranscripts(world: World) {
  const records = transcriptFiles(world).flatMap((file) => recordsIn(readFileSync(file, 'utf8')));
  return {
    /** The id of each message, in the order of recording. */
    ids: records.flatMap(idsIn),
    /** Codex writes the model's copy of a message first, and without its id. */
    modelCopies: records.flatMap(modelCopyIn),
  };
}

export function modelCopyIn({ type, payload }): string[] {
  if (type !== 'response_item' || payload.role !== 'user') return [];
  return payload.content.map(({ text }) => text);
}

export function idsIn({ type, payload, attachment, uuid, mergedSendUuids = [] }): string[] {
  if (payload?.type === 'item_completed' && payload.item.type === 'UserMessage') {
    return [payload.item.client_id];
  }
  if (attachment?.type === 'queued_command') return [attachment.source_uuid];
  return type === 'user' ? [...mergedSendUuids.filter((id) => id !== uuid), uuid] : [];
}

export function recordsIn(transcript: string) {
  return transcript.split('\n').flatMap(parse);
}

function parse(line: string) {
  try {
    return [JSON.parse(line)];
  } catch {
    // A kill can tear a line, and the engine cannot read that one either.
    return [];
  }
}
