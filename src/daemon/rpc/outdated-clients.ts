import { BUILD_WITHOUT_HELLO, describeMismatch, THIS_BUILD } from '../../client/versions.ts';
import { ReinsError } from '../../protocol/errors.ts';
import type { Method } from '../../protocol/methods.ts';
import type { Peer } from './peer.ts';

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
  const mismatch = describeMismatch(
    { client: BUILD_WITHOUT_HELLO, daemon: THIS_BUILD, older: 'client', compatible: false },
    { client: 'This device', daemon: 'the computer' },
  );
  const message = `${mismatch} Update Reins on this device. For the app, update the server that it comes from, and reload.`;
  // That app says nothing when its list fails to load, but it does show an announcement.
  if (method === 'session.list')
    peer.send({ method: 'remote.changed', params: { announcement: message } });
  throw new ReinsError('version', message);
}
