import { ReinsError } from './errors.ts';

export function isLoopback(host: string): boolean {
  return /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/.test(host);
}

/** Parses an address as typed or pasted. Without TLS, only this computer itself will do. */
export function secureUrl(typed: string): URL {
  const url = URL.parse(typed.trim());
  if (url?.protocol === 'https:' || (url?.protocol === 'http:' && isLoopback(url.host))) return url;
  // A link's fragment is a secret.
  const shown = typed.trim().replace(/#.*/s, '').slice(0, 200);
  const why =
    url?.protocol === 'http:' ? 'plain HTTP is for loopback only' : 'it is no web address';
  throw new ReinsError(
    'invalid-params',
    `"${shown}" cannot be used: ${why}. It must start with https://.`,
  );
}
