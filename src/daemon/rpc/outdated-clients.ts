import type { WebSocket } from 'ws';
import {
  BUILD_WITHOUT_HELLO,
  describeMismatch,
  THIS_BUILD,
  type Mismatch,
} from '../../client/versions.ts';
import { ReinsError } from '../../protocol/errors.ts';
import { encodeFrame, failure } from '../../protocol/frames.ts';
import type { Peer } from './peer.ts';

const OUTDATED: Mismatch = {
  client: BUILD_WITHOUT_HELLO,
  daemon: THIS_BUILD,
  older: 'client',
  compatible: false,
};

/**
 * A client compares versions itself when it says hello. The app of Reins 0.1.0 says none, and on a
 * paired device it does not reload by itself either, so it gets an announcement to show. Its calls
 * still work, as do those of any program that leaves the hello out.
 */
export function adviseOutdatedApp(peer: Peer): void {
  if (peer.hasSaidHello || peer.device.grant.includes('host')) return;
  const mismatch = describeMismatch(OUTDATED, { client: 'This app', daemon: 'your computer' });
  const announcement = `${mismatch} Install the newer Reins where the app comes from, then reload.`;
  peer.send({ method: 'remote.changed', params: { announcement } });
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
