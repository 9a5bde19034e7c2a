import type { RowContent } from '../../protocol/rows.ts';
import type { Answered } from './approvals.ts';

/** A row with the answer that it got. No transcript keeps who said what. */
export function withAnswer(row: RowContent, { choice, reason, by, answers }: Answered): RowContent {
  const decided = { ...row, decision: { choice, reason, by } };
  if (decided.kind !== 'question' || !answers) return decided;
  const kept = answers.map((answer, index) =>
    decided.questions[index]?.secret ? ['•••'] : answer,
  );
  return { ...decided, answers: kept };
}
