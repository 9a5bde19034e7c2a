/** The computers that this browser can reach. A page is bound to one, and only lists the others. */
import type { Computer } from '../../client/remote.ts';
import type { Session } from '../../protocol/sessions.ts';
import { forgetStored } from './device-storage.ts';
import { preference } from './preferences.ts';
import { route } from './route.ts';
import { isSignedIn } from './sign-in.ts';

/** The key of the computer that serves this page. A paired one's is this device's id there. */
export const LOCAL = 'local';

export const paired = preference<Computer[]>('computers', []);
/** Each one's newest sessions, for when it is out of reach. */
export const rememberedLists = preference<Record<string, Session[] | undefined>>('lists', {});
const lastUsed = preference('computer', LOCAL);

export const computerKeys = [
  ...(isSignedIn() || paired.get().length === 0 ? [LOCAL] : []),
  ...paired.get().map(({ deviceId }) => deviceId),
];

export const boundKey = choose();
lastUsed.set(boundKey);

function choose(): string {
  const here = route.get();
  const asked = new URLSearchParams(location.search).get('on');
  const holds = (key: string): boolean =>
    here.screen === 'session' &&
    !!rememberedLists.get()[key]?.some(({ sessionId }) => sessionId === here.sessionId);
  // A notification names the computer by its id at the relay.
  const isAsked = (key: string): boolean => key === asked || computerOf(key)?.computer === asked;
  const holders = computerKeys.filter(holds);
  const candidates = holders.length > 0 ? holders : computerKeys;
  return (
    computerKeys.find(isAsked) ??
    candidates.find((key) => key === lastUsed.get()) ??
    candidates[0] ??
    LOCAL
  );
}

export function computerOf(key: string): Computer | undefined {
  return paired.get().find(({ deviceId }) => deviceId === key);
}

/** Following such a link loads the page afresh, bound to that computer. */
export function hrefOn(key: string, href: string): string {
  return key === boundKey ? href : `${href}${href.includes('?') ? '&' : '?'}on=${key}`;
}

export async function forgetComputer(key: string): Promise<void> {
  const computer = computerOf(key);
  if (computer) await (await import('../../client/remote.ts')).leave(computer);
  await forgetStored(key);
  paired.set(paired.get().filter(({ deviceId }) => deviceId !== key));
  rememberedLists.set({ ...rememberedLists.get(), [key]: undefined });
  location.assign('/');
}
