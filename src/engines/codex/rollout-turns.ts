/** How a turn or a subagent ended, where a rollout says so only by what it holds or lacks. */
import type { RowFact, TranscriptFact } from '../engine.ts';
import {
  abortedFacts,
  endFact,
  interruptedRow,
  noticeFact,
  rowFact,
  textOf,
  turnFact,
} from '../facts.ts';
import { failureOf, subagentId } from './items.ts';
import { payloadsIn, type Earlier, type Payload } from './rollout-records.ts';

const TURN_EDGES = ['task_started', 'task_complete', 'turn_aborted'];
const ANSWER = /^Message Type: FINAL_ANSWER\n[^]*?^Payload:\n([^]+)/m;

/** A turn that starts while another is open shows that Codex was killed during that one. */
export function startFacts(earlier: Earlier): RowFact[] {
  const edge = payloadsIn(earlier).find(({ type = '' }) => TURN_EDGES.includes(type));
  return edge?.type === 'task_started'
    ? [rowFact(interruptedRow(`${edge.turn_id}:interrupted`))]
    : [];
}

export function completionFacts(end: Payload, turnId: string, earlier: Earlier): TranscriptFact[] {
  const message = end.error || end.last_agent_message ? undefined : unrecordedFailure(earlier);
  return [...failureOf(turnId, message ? { message } : end.error), turnFact('finished')];
}

export function abortFacts({ reason }: Payload, turnId: string): TranscriptFact[] {
  const id = `${turnId}:aborted`;
  if (reason !== 'budget_limited') return abortedFacts(id);
  return [noticeFact(id, 'error', 'The turn reached its token budget.'), turnFact('aborted')];
}

/** A subagent's answer reaches its parent as a message, which names it by its path. */
export function subagentAnswerFacts({ author, content }: Payload, earlier: Earlier): RowFact[] {
  const [, answer] = ANSWER.exec(textOf(content)) ?? [];
  const activity = answer && payloadsIn(earlier).find(({ item }) => item?.agent_path === author);
  const threadId = activity && activity.item?.agent_thread_id;
  return threadId ? [endFact(subagentId(threadId), 'done', answer)] : [];
}

/** Earlier versions of Codex recorded no errors, so a failed turn just ends without an answer. */
function unrecordedFailure(earlier: Earlier): string | undefined {
  let isAtLimit = false;
  for (const { type = '', item, rate_limits: limits, call_id: callId } of payloadsIn(earlier)) {
    const windows = [limits?.primary, limits?.secondary];
    isAtLimit ||= !!limits?.rate_limit_reached_type;
    isAtLimit ||= windows.some((window) => (window?.used_percent ?? 0) >= 100);
    const isPrompt = type === 'user_message' || item?.type === 'UserMessage';
    if (isAtLimit && (isPrompt || callId)) return 'The turn ended at a usage limit.';
    if (isPrompt) return 'The turn ended without an answer. Codex did not record why.';
    if (item || callId || /^(agent_message|error|task_started|exited_review_mode)$/.test(type))
      break;
  }
  return undefined;
}
