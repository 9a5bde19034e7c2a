import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Description, NameList } from '../engine.ts';
import { parse } from './rollout-records.ts';

/** How long after a prompt the model's name for its thread may arrive. */
const NAMING_MS = 120_000;

interface Naming {
  id: string;
  thread_name: string;
  updated_at: string;
}

interface TerminalPrompt {
  session_id: string;
  /** In seconds. */
  ts: number;
}

/** Each renaming appends a line to one file for all threads, and leaves the rollout as it is. */
export function threadNames(home: string): NameList {
  const path = join(home, 'session_index.jsonl');
  let names = new Map<string, Description['title']>();
  let version = '';
  return {
    path,
    read() {
      const stats = statSync(path, { throwIfNoEntry: false });
      if (!stats || version === `${stats.size} ${stats.mtimeMs}`) return names;
      version = `${stats.size} ${stats.mtimeMs}`;
      names = namesOf(
        recordsIn<Naming>(path),
        recordsIn<TerminalPrompt>(join(home, 'history.jsonl')),
      );
      return names;
    },
  };
}

/**
 * A prompt in a terminal makes Codex name a thread that has no name yet. It records that just as it
 * records a `/rename`, so only the prompt before it tells the two apart.
 */
function namesOf(
  namings: Partial<Naming>[],
  prompts: Partial<TerminalPrompt>[],
): Map<string, Description['title']> {
  const promptsOf = Map.groupBy(prompts, (prompt) => prompt.session_id);
  const names = new Map<string, Description['title']>();
  for (const { id, thread_name: text, updated_at: time = '' } of namings) {
    if (!id || !text) continue;
    const isJustBefore = ({ ts = 0 }: Partial<TerminalPrompt>): boolean => {
      const delay = Date.parse(time) - ts * 1000;
      return delay >= 0 && delay < NAMING_MS;
    };
    const isMadeUp = !names.has(id) && promptsOf.get(id)?.some(isJustBefore);
    names.set(id, { text, source: isMadeUp ? 'summary' : 'named' });
  }
  return names;
}

function recordsIn<Shape>(path: string): Partial<Shape>[] {
  const lines = existsSync(path) ? readFileSync(path, 'utf8').split('\n') : [];
  return lines.map((line) => parse<Shape>(line));
}
