import type { IncomingMessage, ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import * as z from 'zod';
import { serveAppFiles } from '../../platform/app-files.ts';
import { isLoopback } from '../../protocol/addresses.ts';
import type { SignIn } from '../devices/sign-in.ts';

const LONGEST_SIGN_IN = 1000;
const Ticket = z.object({ ticket: z.string() });

/**
 * Refuses other sites' pages, and other names that resolve to this computer. Any port will do, so
 * that a forwarded one works.
 */
export function isOwnRequest({ headers: { host = '', origin } }: IncomingMessage): boolean {
  return isLoopback(host) && (origin === undefined || origin === `http://${host}`);
}

/** The app's files, which hold nothing private, and the browser's sign-in. */
export function serveWeb(
  signIn: SignIn,
): (request: IncomingMessage, response: ServerResponse) => void {
  const serveFile = serveAppFiles();
  return (request, response) => {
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
