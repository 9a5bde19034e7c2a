import { dialSocket, type Dial } from '../../client/connection.ts';
import { Store } from '../../client/store.ts';
import { ReinsError } from '../../protocol/errors.ts';
import { local } from '../storage/storage.ts';
import { navigate, newSessionHref } from './route.ts';

// Never a cookie, which every other port on this computer would be sent.
const SECRET_KEY = 'reins.secret';

let ticket: string | null = null;

/** A pairing link that the window was opened with. It fills the form in, and does nothing more. */
export const offeredLink = new Store<string | undefined>(undefined);

readLink();

export function isSignedIn(): boolean {
  return ticket !== null || local.getItem(SECRET_KEY) !== null;
}

/** Takes the ticket and the folder that `reins` put in the address, and leaves neither there. */
function readLink(): void {
  const link = new URLSearchParams(location.hash.slice(1));
  if (link.has('pair')) offeredLink.set(location.href);
  else if (!link.has('ticket')) return;
  ticket = link.get('ticket');
  const cwd = link.get('cwd');
  navigate(cwd ? newSessionHref(cwd) : location.pathname + location.search, { replace: true });
}

/** A used or expired ticket leaves the stored secret alone: that may well be good. */
async function redeemTicket(): Promise<void> {
  if (!ticket) return;
  const response = await fetch('/sign-in', {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ ticket }),
  });
  ticket = null;
  if (!response.ok) return;
  const { secret } = (await response.json()) as { secret: string };
  local.setItem(SECRET_KEY, secret);
}

export const dialLocal: Dial = async (on) => {
  const signedOut = new ReinsError('forbidden', 'This browser is not signed in. Run `reins`.');
  await redeemTicket();
  const secret = local.getItem(SECRET_KEY);
  if (!secret) throw signedOut;
  try {
    return await dialSocket(location.origin, secret)(on);
  } catch (error) {
    // A browser does not say why a socket failed, and only a wrong secret is final.
    const { status } = await fetch('/sign-in', { headers: { authorization: `Bearer ${secret}` } });
    throw status === 401 && !ticket ? signedOut : error;
  }
};

/** Signs in with a link that arrives while the window is open. */
export function watchLinks(onSignedIn: () => void): void {
  addEventListener('hashchange', () => {
    readLink();
    // If the daemon is away, the ticket stays for the next dial.
    if (ticket) redeemTicket().then(onSignedIn, () => undefined);
  });
}
