import { setImmediate as yieldToRequests } from 'node:timers/promises';
import type { Row } from '../../protocol/rows.ts';
import type { Hit, Search } from '../../protocol/search.ts';
import type { Stores } from '../sessions/conversation.ts';
import { isInProject } from '../workspace/paths.ts';
import { passageOf, type StoredRow } from './row-text.ts';
import type { Candidate, SearchIndex } from './search-index.ts';
import { patternsOf, snippetOf, wordsOf } from './words.ts';

const DEFAULT_LIMIT = 50;
const CANDIDATES_PER_STEP = 200;
/** A common word is found often enough in these, and asking where else it is takes long. */
const NEWEST_SESSIONS = 10;

interface Place {
  timeline: number;
  sessionId: string;
  subagent: string;
}

/** The rows that hold every word: the newest sessions first, and in each the newest rows. */
export async function search(
  stores: Stores,
  index: SearchIndex,
  wanted: Search,
): Promise<{ hits: Hit[]; more: boolean }> {
  const { limit = DEFAULT_LIMIT, text } = wanted;
  const query = index.queryFor(wordsOf(text));
  if (!query) return { hits: [], more: false };
  const patterns = patternsOf(text);
  const hits: Hit[] = [];

  function check({ timeline, sessionId, subagent }: Place, { position, passage }: Candidate): void {
    const sql = 'SELECT row, head FROM rows WHERE timeline = ? AND position = ? AND NOT hidden';
    const stored = stores.timeline.get<StoredRow>(sql, timeline, position);
    if (!stored) return;
    const head = JSON.parse(stored.head) as Row;
    const last = hits.at(-1);
    if (
      (wanted.kind ?? head.kind) !== head.kind ||
      (last?.rowId === head.id && last.sessionId === sessionId)
    )
      return;
    const found = snippetOf(passageOf(stores.timeline, stored.row, head, passage), patterns);
    if (found)
      hits.push({
        sessionId,
        subagent: subagent || undefined,
        rowId: head.id,
        position,
        kind: head.kind,
        ...found,
      });
  }

  for (const place of placesFor(stores, wanted, () => index.timelinesWith(query))) {
    for (let before: Candidate | undefined; ; await yieldToRequests()) {
      const candidates = index.candidates(query, place.timeline, before, CANDIDATES_PER_STEP);
      for (const candidate of candidates) {
        check(place, candidate);
        if (hits.length > limit) return { hits: hits.slice(0, limit), more: true };
      }
      before = candidates[CANDIDATES_PER_STEP - 1];
      if (!before) break;
    }
  }
  return { hits, more: false };
}

function* placesFor(
  { timeline, appdata }: Stores,
  { sessionId, cwd, engine }: Search,
  timelinesWithHits: () => number[],
): Generator<Place> {
  const sessions = appdata.all<{ sessionId: string; cwd: string }>(
    `SELECT sessionId, coalesce(worktreeOf, cwd) AS cwd FROM sessions
     WHERE coalesce(?, sessionId) = sessionId AND coalesce(?, engine) = engine ORDER BY updatedAt DESC`,
    sessionId ?? null,
    engine ?? null,
  );
  function* within(
    chosen: typeof sessions,
    column: keyof Place,
    values: unknown[],
  ): Generator<Place> {
    const places = timeline.all<Place>(
      `SELECT timeline, sessionId, subagent FROM timelines
       WHERE ${column} IN (SELECT value FROM json_each(?)) ORDER BY timeline`,
      JSON.stringify(values),
    );
    const bySession = Map.groupBy(places, (place) => place.sessionId);
    for (const session of chosen) {
      const own = bySession.get(session.sessionId);
      if (own && (!cwd || isInProject(cwd, session.cwd))) yield* own;
    }
  }

  const newest = sessions.splice(0, NEWEST_SESSIONS);
  yield* within(
    newest,
    'sessionId',
    newest.map((session) => session.sessionId),
  );
  if (sessions.length > 0) yield* within(sessions, 'timeline', timelinesWithHits());
}
