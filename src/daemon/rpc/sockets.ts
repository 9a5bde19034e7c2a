import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocketServer, type WebSocket } from 'ws';
import { log } from '../../platform/log.ts';
import {
  encodeFrame,
  SECRET_PREFIX,
  SUBPROTOCOL,
  type Event,
  type Reply,
} from '../../protocol/frames.ts';
import { limits } from '../../protocol/limits.ts';
import type { Device } from '../devices/devices.ts';
import type { SignIn } from '../devices/sign-in.ts';
import { MISSING_SECRET, refuseOutdatedCommandLine } from './outdated-clients.ts';
import type { Peers } from './peers.ts';
import type { Router } from './router.ts';
import { isOwnRequest } from './web.ts';

/** A client this far behind is cut off. It reconnects, and catching up costs one page at most. */
const MOST_BUFFERED_BYTES = 32 * 1024 * 1024;

/** Takes WebSocket upgrades at `/rpc`, from those who bring a secret. */
export function serveSockets(
  signIn: SignIn,
  router: Router,
  peers: Peers,
): (request: IncomingMessage, socket: Duplex, head: Buffer) => void {
  const server = new WebSocketServer({
    noServer: true,
    maxPayload: limits.frameBytes,
    handleProtocols: () => SUBPROTOCOL,
  });

  function serve(socket: WebSocket, device: Device): void {
    function send(frame: Event | Reply): void {
      if (socket.bufferedAmount > MOST_BUFFERED_BYTES) socket.terminate();
      else socket.send(encodeFrame(frame));
    }
    const peer = peers.open(device, { send });
    socket.on('message', (data: Buffer) => void router.answer(data.toString(), peer).then(send));
    socket.on('error', (error) => log.warn('A connection failed', { error }));
    socket.on('close', () => peer.close());
  }

  return (request, socket, head) => {
    const isOurs = isOwnRequest(request) && request.url === '/rpc';
    const device = isOurs && signIn.deviceWith(secretIn(request));
    if (device) return server.handleUpgrade(request, socket, head, (ws) => serve(ws, device));
    if (isOurs && secretIn(request) === MISSING_SECRET)
      return server.handleUpgrade(request, socket, head, refuseOutdatedCommandLine);
    socket.on('error', () => socket.destroy());
    socket.end(`HTTP/1.1 ${isOurs ? '401 Unauthorized' : '403 Forbidden'}\r\n\r\n`);
  };
}

function secretIn({ headers }: IncomingMessage): string {
  const offered = headers['sec-websocket-protocol']?.split(',').map((name) => name.trim());
  return offered?.find((name) => name.startsWith(SECRET_PREFIX))?.slice(SECRET_PREFIX.length) ?? '';
}
