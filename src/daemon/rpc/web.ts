import type { IncomingMessage, ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import sirv from 'sirv';
import * as z from 'zod';
import type { SignIn } from '../devices/sign-in.ts';

const LONGEST_SIGN_IN = 1000;
const Ticket = z.object({ ticket: z.string() });

/** An answer may hold anything, so the page may load nothing that is not its own. */
const PAGE_HEADERS = new Map([
  [
    'Content-Security-Policy',
    "default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; " +
      "frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
  ],
  ['X-Content-Type-Options', 'nosniff'],
  ['Referrer-Policy', 'no-referrer'],
]);

/**
 * Refuses other sites' pages, and other names that resolve to this computer. Any port will do, so
 * that a forwarded one works.
 */
export function isOwnRequest({ headers: { host = '', origin } }: IncomingMessage): boolean {
  const isLoopback = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/.test(host);
  return isLoopback && (origin === undefined || origin === `http://${host}`);
}

/** The app's files, which hold nothing private, and the browser's sign-in. */
export function serveWeb(
  appFolder: string,
  signIn: SignIn,
): (request: IncomingMessage, response: ServerResponse) => void {
  const serveFile = sirv(appFolder, {
    // Looks on disk for each request, which start-up is the quicker for.
    dev: true,
    single: true,
    etag: true,
    brotli: true,
    gzip: true,
    ignores: ['^/assets/'],
    setHeaders: (response, path) => {
      const isHashed = path.startsWith('/assets/');
      response.setHeader('Cache-Control', isHashed ? 'max-age=31536000, immutable' : 'no-cache');
    },
  });

  return (request, response) => {
    response.setHeaders(PAGE_HEADERS);
    if (!isOwnRequest(request)) response.writeHead(403).end('Reins answers its own pages only.\n');
    else if (request.url !== '/sign-in') serveFile(request, response);
    else if (request.method === 'POST')
      redeem(request, response).catch(() => response.writeHead(400).end());
    else {
      const secret = request.headers.authorization?.replace(/^Bearer /, '') ?? '';
      response.writeHead(signIn.deviceWith(secret) ? 204 : 401).end();
    }
  };

  async function redeem(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (!(Number(request.headers['content-length']) <= LONGEST_SIGN_IN)) {
      return void response.writeHead(413).end();
    }
    const secret = signIn.redeem(Ticket.parse(await json(request)).ticket);
    response.writeHead(secret ? 200 : 401, {
      'Content-Type': 'application/json',
      'Cache-Control': 'no-store',
    });
    response.end(JSON.stringify({ secret }));
  }
}
