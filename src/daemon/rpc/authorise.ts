import type { Approval } from '../../protocol/approvals.ts';
import { ReinsError } from '../../protocol/errors.ts';
import { methods, type Method } from '../../protocol/methods.ts';
import { slashCommand } from '../../protocol/slash-commands.ts';
import type { Device } from '../devices/devices.ts';

/** Whatever in a request's parameters can name a session, or widen access. */
export interface Named {
  sessionId?: string;
  sessionIds?: string[];
  queueId?: string;
  approvalId?: string;
  choice?: string;
  text?: string;
  reason?: string;
}

export interface Lookups {
  sessionOfMessage(queueId: string): string | undefined;
  approval(approvalId: string): Approval | undefined;
}

export function checkGrant({ grant }: Device, method: Method): void {
  if (grant.includes(methods[method].needs)) return;
  throw new ReinsError('forbidden', `This device may not use ${method}.`);
}

/** An id that belongs elsewhere gets the same answer as one that does not exist. */
export function checkGuest(own: string, method: Method, params: Named, lookups: Lookups): void {
  const { sessionId, sessionIds = [], queueId, approvalId, choice } = params;
  const approval = approvalId === undefined ? undefined : lookups.approval(approvalId);
  const named = [
    ...sessionIds,
    ...(sessionId === undefined ? [] : [sessionId]),
    ...(queueId === undefined ? [] : [lookups.sessionOfMessage(queueId)]),
    ...(approvalId === undefined ? [] : [approval?.sessionId]),
  ];
  const isInReach =
    named.length > 0 ? named.every((id) => id === own) : 'sessionless' in methods[method];
  if (!isInReach)
    throw new ReinsError('forbidden', 'A guest reaches only the session that was shared.');
  // An engine's commands change its settings and read its other sessions, with no approval.
  if ([params.text, params.reason].some((text) => text && slashCommand(text))) {
    throw new ReinsError(
      'forbidden',
      'Only the owner can run commands. Do not start a message with a word like "/name".',
    );
  }
  if (choice === 'always')
    throw new ReinsError('forbidden', 'Only the owner can save a rule. Allow it once.');
  if (approval?.kind === 'plan' && choice !== 'no') {
    throw new ReinsError(
      'forbidden',
      'Only the owner can accept a plan, since that can change the level.',
    );
  }
}
