/** Codex can copy the start of a thread, but has no way to put two threads one after the other. */
import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Stretch } from '../engine.ts';
import type { Line } from './rollout-records.ts';

/** Writes the rollout of a new thread, which stands alone, and gives the thread's id. */
export function joinRollouts(sessionsFolder: string, stretches: Stretch<Line>[]): string {
  const threadId = randomUUID();
  const timestamp = new Date().toISOString();
  const name = `rollout-${timestamp.slice(0, 19).replaceAll(':', '-')}-${threadId}.jsonl`;
  const path = join(sessionsFolder, ...timestamp.slice(0, 10).split('-'), name);
  const draft = `${path}.tmp`;

  // The last stretch has the provider and the tools that are in use now.
  const head = stretches.at(-1)?.firstLine;
  const own = Object.entries(head?.payload ?? {}).filter(([key]) => !isAboutBase(key));
  const payload = { ...Object.fromEntries(own), id: threadId, session_id: threadId, timestamp };

  let ordinal = 0;
  function write(line: Line): void {
    const event = line.payload?.thread_id && { payload: { ...line.payload, thread_id: threadId } };
    const json = JSON.stringify({ ...line, ...event, ordinal: ordinal++ });
    appendFileSync(draft, `${json}\n`, { mode: 0o600 });
  }

  mkdirSync(dirname(path), { recursive: true });
  try {
    write({ ...head, timestamp, payload });
    for (const line of stretches.values().flatMap(linesUpToCut)) write(line);
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
  return threadId;
}

function isAboutBase(key: string): boolean {
  return key === 'history_base' || key.startsWith('forked_from_');
}

function* linesUpToCut({ lines, cut }: Stretch<Line>): Generator<Line> {
  for (const { line } of lines) {
    if (cut && line.payload?.type === 'task_started' && line.payload.turn_id === cut) return;
    if (line.type !== 'session_meta') yield line;
  }
}
