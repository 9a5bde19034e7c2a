import type { WebSocket } from 'ws';
import {
  BUILD_WITHOUT_HELLO,
  describeMismatch,
  THIS_BUILD,
  type Mismatch,
} from '../../client/versions.ts';
import { ReinsError } from '../../protocol/errors.ts';
import { encodeFrame, failure } from '../../protocol/frames.ts';
import type { Method } from '../../protocol/methods.ts';
import type { Peer } from './peer.ts';

const OUTDATED: Mismatch = {
  client: BUILD_WITHOUT_HELLO,
  daemon: THIS_BUILD,
  older: 'client',
  compatible: false,
};

/** These mean the same in every version. So a device can still pair, and no message is turned away. */
const IN_EVERY_VERSION: string[] = [
  'daemon.hello',
  'device.introduce',
  'device.self',
  'device.leave',
  'message.send',
] satisfies Method[];

/**
 * A client compares versions itself when it says hello. A paired device that says none is too old to
 * know how, so the daemon tells it. Scripts on this computer need not say hello.
 */
export function refuseOutdatedDevice(peer: Peer, method: string): void {
  if (peer.hasSaidHello || peer.device.grant.includes('host')) return;
  if (IN_EVERY_VERSION.includes(method)) return;
  const mismatch = describeMismatch(OUTDATED, { client: 'This device', daemon: 'the computer' });
  const message = `${mismatch} Update Reins on this device. For the app, update the server that it comes from, and reload.`;
  // That app says nothing when its list fails to load, but it does show an announcement.
  if (method === 'session.list')
    peer.send({ method: 'remote.changed', params: { announcement: message } });
  throw new ReinsError('version', message);
}

/** What the command line of Reins 0.1.0 offers as its secret where `daemon.json` holds none. */
export const MISSING_SECRET = 'undefined';

/**
 * That command line takes a refused socket for a daemon that is still starting, and waits in vain.
 * So it gets a socket that reaches nothing, and answers its first request with the reason.
 */
export function refuseOutdatedCommandLine(socket: WebSocket): void {
  const names = { client: 'This command line', daemon: 'the running daemon' };
  const message = `${describeMismatch(OUTDATED, names)} Update this command line.`;
  socket.on('error', () => socket.terminate());
  socket.once('message', (data: Buffer) => {
    const id = /"id":"([\w-]+)"/.exec(data.toString('utf8', 0, 100))?.[1] ?? null;
    socket.send(encodeFrame(failure(id, new ReinsError('version', message))));
    socket.close();
  });
}
