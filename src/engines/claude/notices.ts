/** What Claude records about a turn apart from the conversation: errors, hooks, compaction. */
import type { RowContent } from '../../protocol/rows.ts';
import type { RowFact } from '../engine.ts';
import { compactedFact, interruptedRow, noticeFact, rowFact, textOf } from '../facts.ts';
import type { ApiError, Attachment, Earlier, Line } from './records.ts';

interface Retry {
  attempt: number;
  most: number;
  status: number | null | undefined;
  message?: string | undefined;
}

/** The tries of one request share a row. */
export function retryRow(id: string, { attempt, most, status, message }: Retry): RowContent {
  const reason = message ? `: ${message.replaceAll(/^\d{3} |\.$/g, '')}` : '';
  const text = `The model did not answer (${status ?? 'no connection'})${reason}. Try ${attempt} of ${most}.`;
  return { id, kind: 'notice', status: 'done', topic: 'error', retried: true, text };
}

export function apiErrorFacts(line: Line, id: string, earlier: Earlier): RowFact[] {
  const { retryAttempt: attempt = 1, maxRetries: most = attempt } = line;
  const error = line.error as ApiError | undefined;
  const retry = { attempt, most, status: error?.status, message: messageIn(error) };
  const first = attempt > 1 && sinceLastMessage(earlier).find((other) => other.retryAttempt === 1);
  if (!first || !first.uuid) return [rowFact(retryRow(id, retry))];
  const row = retryRow(first.uuid, retry);
  return [{ type: 'amend', id: row.id, amend: () => row }];
}

/** Claude writes the boundary before the `/compact` that asked for it, which then reports it. */
export function boundaryFacts(line: Line, id: string): RowFact[] {
  return isAskedByCommand(line) ? [] : [compactedFact(id)];
}

export function compactionBefore(earlier: Earlier): RowFact[] {
  const boundary = sinceLastMessage(earlier).find(isAskedByCommand);
  return boundary?.uuid ? [compactedFact(boundary.uuid)] : [];
}

/** On a resume, Claude answers whatever came last with a filler, also where nothing was cut short. */
export function fillerFacts(id: string, earlier: Earlier): RowFact[] {
  const last = linesIn(earlier).find(isMessage);
  const hadEnded = /^(\[Request interrupted|<(local-command|command-name|bash)-?)/;
  return last && !hadEnded.test(textOf(last.message?.content)) ? [rowFact(interruptedRow(id))] : [];
}

export function attachmentFacts(attachment: Attachment, id: string): RowFact[] {
  const { hookName, stderr, content, message, reason } = attachment;
  const hook = `The hook ${hookName}`;
  switch (attachment.type) {
    case 'hook_non_blocking_error':
    case 'hook_error_during_execution':
      return [noticeFact(id, 'error', `${hook} failed. ${stderr ?? textOf(content)}`.trim())];
    case 'hook_stopped_continuation':
      return [noticeFact(id, 'error', `${hook} ended the turn. ${message ?? ''}`.trim())];
    case 'goal_status':
      return attachment.failed
        ? [noticeFact(id, 'error', `The goal was not met. ${reason ?? ''}`.trim())]
        : [];
    default:
      return [];
  }
}

/** A summary of a part of the conversation is manual too, but comes from a menu. */
function isAskedByCommand({ compactMetadata: about }: Line): boolean {
  return about?.trigger === 'manual' && about.messagesSummarized === undefined;
}

function isMessage({ type, isMeta, isCompactSummary }: Line): boolean {
  return type === 'assistant' || (type === 'user' && !isMeta && !isCompactSummary);
}

function* sinceLastMessage(earlier: Earlier): Generator<Line> {
  for (const line of linesIn(earlier)) {
    if (isMessage(line)) return;
    yield line;
  }
}

function linesIn(earlier: Earlier): IteratorObject<Line> {
  return Iterator.from(earlier()).map(({ line }) => line);
}

/** The API's own words lie innermost. */
function messageIn(error: ApiError | undefined): string | undefined {
  return (error?.error && messageIn(error.error)) || error?.formatted || error?.message;
}
