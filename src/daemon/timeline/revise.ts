import type { RowContent } from '../../protocol/rows.ts';
import { partsOf } from './heads.ts';

/**
 * What a row says after another report of it. Reports come live and from disk, in any order, and
 * each knows something that the other does not.
 */
export function revise(held: RowContent, report: RowContent): RowContent {
  if (held.status !== 'running' && report.status === 'running') return held;
  // An engine merges, wraps and expands what people send.
  if (held.kind === 'user' && held.operationId) return held;

  const next = { ...report };
  if (held.decision) next.decision ??= held.decision;
  // To an engine, a call that was declined or cut short has simply failed.
  if (next.status === 'failed' || next.status === 'declined') {
    if (next.decision?.choice === 'no' || held.status === 'declined') next.status = 'declined';
    else if (held.status === 'interrupted') next.status = 'interrupted';
  }
  if (held.kind === 'question' && next.kind === 'question' && held.answers) {
    next.answers = held.answers;
  }
  // Only the transcript has a tool's pictures.
  if (held.kind === 'tool' && next.kind === 'tool' && held.images) next.images ??= held.images;
  // Engines keep less of a long output than they showed.
  const { output = '' } = partsOf(held);
  if (output.length > (partsOf(next).output ?? '').length) partsOf(next).output = output;
  return next;
}

/** A row that was only presumed to be cut short takes a report as if it were still running. */
export function reviseBy(held: RowContent, report: (row: RowContent) => RowContent): RowContent {
  if (!held.presumed) return revise(held, report(held));
  const running = { ...held, status: 'running', presumed: undefined } as const;
  const next = revise(running, report(running));
  return next.status === 'running' ? { ...next, status: 'interrupted', presumed: true } : next;
}
