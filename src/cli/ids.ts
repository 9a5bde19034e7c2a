import { InvalidArgumentError } from 'commander';
import { ReinsError } from '../protocol/errors.ts';
import { daemon } from './connect.ts';

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** The one item whose id starts as typed. */
export function pick<T>(
  items: readonly T[],
  idOf: (item: T) => string,
  typed: string,
  what: string,
): T {
  const [match, rival] = items.filter((item) => typed && idOf(item).startsWith(typed));
  if (!match) throw new ReinsError('not-found', `There is no ${what} ${typed}.`);
  if (rival) throw new ReinsError('conflict', `More than one ${what} starts with ${typed}.`);
  return match;
}

export async function sessionIdOf(typed: string): Promise<string> {
  if (isWholeId(typed)) return typed;
  const { sessions } = await daemon().call('session.list', {});
  return pick(sessions, (session) => session.sessionId, typed, 'session').sessionId;
}

export function isWholeId(typed: string): boolean {
  return UUID.test(typed);
}

export function parseOperationId(typed: string): string {
  if (isWholeId(typed)) return typed.toLowerCase();
  throw new InvalidArgumentError('It must be a UUID.');
}

export function wholeNumber(most: number): (typed: string) => number {
  return (typed) => {
    if (/^\d+$/.test(typed) && Number(typed) <= most) return Number(typed);
    throw new InvalidArgumentError(`It must be a whole number from 0 to ${most}.`);
  };
}
