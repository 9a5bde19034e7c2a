import { InvalidArgumentError } from 'commander';
import { readBack } from '../client/pages.ts';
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
  const start = tidyId(typed);
  if (!start) throw new ReinsError('invalid-params', `The id of the ${what} is empty.`);
  const [match, rival] = items.filter((item) => tidyId(idOf(item)).startsWith(start));
  if (!match) throw new ReinsError('not-found', `There is no ${what} ${start}.`);
  if (rival) throw new ReinsError('conflict', `More than one ${what} starts with ${start}.`);
  return match;
}

export async function sessionIdOf(typed: string): Promise<string> {
  const whole = wholeId(typed);
  if (whole) return whole;
  const { sessions } = await daemon().call('session.list', {});
  return pick(sessions, (session) => session.sessionId, typed, 'session').sessionId;
}

export async function accountIdOf(typed: string, engine?: string): Promise<string> {
  const accounts = (await daemon().call('account.list', {})).accounts.filter(
    (one) => one.engine === (engine ?? one.engine),
  );
  const [named, namesake] = accounts.filter(({ name }) => name === typed.trim());
  if (namesake)
    throw new ReinsError('conflict', `Both engines have an account named "${typed}". Give its id.`);
  return (named ?? pick(accounts, ({ accountId }) => accountId, typed, 'account')).accountId;
}

/** `uuidgen` prints capitals on macOS, and an id read from a file may end in a carriage return. */
function tidyId(typed: string): string {
  return typed.trim().toLowerCase();
}

export function wholeId(typed: string): string | undefined {
  return UUID.exec(tidyId(typed))?.[0];
}

export function parseOperationId(typed: string): string {
  const whole = wholeId(typed);
  if (whole) return whole;
  throw new InvalidArgumentError('It must be a UUID.');
}

export function wholeNumber(most: number): (typed: string) => number {
  return (typed) => {
    if (/^\d+$/.test(typed) && Number(typed) <= most) return Number(typed);
    throw new InvalidArgumentError(`It must be a whole number from 0 to ${most}.`);
  };
}

export async function messageIdOf(sessionId: string, typed: string): Promise<string> {
  const whole = await daemon()
    .call('timeline.row', { sessionId, rowId: typed.trim() })
    .catch(() => undefined);
  if (whole) return whole.id;
  const { rows } = await readBack(daemon(), { sessionId }, () => false);
  return pick(
    rows.filter(({ kind }) => kind === 'user'),
    ({ id }) => id,
    typed,
    'message',
  ).id;
}
