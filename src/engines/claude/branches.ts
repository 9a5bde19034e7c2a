import type { Entry, TranscriptFact } from '../engine.ts';
import { textOf } from '../facts.ts';
import type { Line } from './records.ts';

/** A file whose parents keep turning out to be missing has no chain to follow. */
const MOST_MISSES = 3;

/**
 * Finds where a rewind, or a second process, has made a line the child of an earlier one. Parallel
 * tool calls also branch the chain, so it counts only if a prompt or an answer is left behind.
 */
export function branchFinder(): (
  line: Line,
  earlier: () => Iterable<Entry<Line>>,
) => TranscriptFact[] {
  let misses = 0;
  return (line, earlier) => {
    if (!line.parentUuid || misses >= MOST_MISSES) return [];
    if (line.type !== 'assistant' && (line.type !== 'user' || line.toolUseResult)) return [];
    let leavesSomething = false;
    for (const { line: other, offset } of earlier()) {
      if (other.uuid === line.parentUuid)
        return leavesSomething ? [{ type: 'branch', offset: offset + 1 }] : [];
      leavesSomething ||= !other.isSidechain && (isPrompt(other) || isAnswer(other, line));
    }
    misses++;
    return [];
  };
}

function isPrompt({ type, isMeta, isCompactSummary, message }: Line): boolean {
  return type === 'user' && !isMeta && !isCompactSummary && /^[^<[]/.test(textOf(message?.content));
}

function isAnswer({ message }: Line, next: Line): boolean {
  return message?.stop_reason === 'end_turn' && message.id !== next.message?.id;
}
