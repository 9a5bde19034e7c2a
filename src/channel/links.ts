/** A link keeps its secret in the fragment, which a browser sends to no server. */
import { secureUrl } from '../protocol/addresses.ts';
import { ReinsError } from '../protocol/errors.ts';

const KEY = /^[\w-]{43}$/;

/** How to reach a computer, and who to be there: a link's own self, or a paired device. */
export interface Route {
  relay: string;
  /** Its id at the relay. */
  computer: string;
  /** Its Noise key, which no relay can swap. */
  key: string;
  secret: string;
}

export function pairingLink(app: string, { relay, computer, key, secret }: Route): string {
  return `${app}/#${new URLSearchParams({ pair: secret, computer, key, relay }).toString()}`;
}

export function readPairingLink(link: string): Route {
  const { pair: secret = '', computer = '', key = '', relay } = fieldsOf(link);
  if (relay && [secret, computer, key].every((one) => KEY.test(one))) {
    return { relay: secureUrl(relay).origin, computer, key, secret };
  }
  throw new ReinsError(
    'invalid-params',
    'That is not a whole pairing link. Make one on the computer, in Settings → Remote or with `reins pair`.',
  );
}

export function inviteLink(relay: string, invite: string): string {
  return `${secureUrl(relay).origin}/#invite=${invite}`;
}

export function readInviteLink(link: string): { relay: string; invite: string } {
  const { invite = '' } = fieldsOf(link);
  if (KEY.test(invite)) return { relay: secureUrl(link).origin, invite };
  throw new ReinsError(
    'invalid-params',
    "That is not a whole invite link. The relay's operator makes one with `reins relay invite`.",
  );
}

function fieldsOf(link: string): Record<string, string | undefined> {
  return Object.fromEntries(new URLSearchParams(link.trim().replace(/^[^#]*#?/, '')));
}
