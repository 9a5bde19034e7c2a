import { hostname } from 'node:os';
import { inviteLink } from '../../channel/links.ts';
import { secureUrl } from '../../protocol/addresses.ts';
import type { RemoteDevice } from '../../protocol/devices.ts';
import type { remoteMethods } from '../../protocol/methods/remote.ts';
import type { Stored } from '../devices/devices.ts';
import type { Handlers } from '../rpc/router.ts';
import type { Sessions } from '../sessions/sessions.ts';
import type { Inside } from './gateway.ts';
import type { Remote } from './remote.ts';

const PAIRING_MS = 10 * 60_000;
const SHARE_SECONDS = 86_400;

export function remoteHandlers(
  remote: Remote,
  { devices, peers }: Inside,
  sessions: Sessions,
): Pick<Handlers, keyof typeof remoteMethods> {
  function listed({
    deviceId,
    name,
    role,
    sessionId,
    terminal,
    lastSeen,
    expires,
  }: Stored): RemoteDevice {
    const connected = peers.all().some(({ device }) => device.deviceId === deviceId);
    return {
      deviceId,
      name,
      role,
      sessionId,
      terminal: terminal === 1,
      connected,
      lastSeen,
      expires,
    };
  }

  return {
    'remote.status': () => remote.status(),
    'remote.on': (wanted) => remote.switchOn(wanted),
    'remote.off': () => remote.switchOff(),
    'remote.account': async () => {
      const { uplink, identity } = await remote.required();
      const { usage, computers } = await uplink.ask({ for: 'account' });
      return {
        usage,
        computers: computers.map(({ id, lastSeen }) => ({
          computerId: id,
          lastSeen,
          isThis: id === identity.id,
        })),
      };
    },
    'remote.invite': async () => {
      const { invite = '' } = await (await remote.required()).uplink.ask({ for: 'invite' });
      return { link: inviteLink(remote.status().relay ?? '', invite) };
    },
    'remote.forget': async ({ computerId }) => {
      await (await remote.required()).uplink.ask({ for: 'removal', computer: computerId });
      peers.tell('host', { method: 'remote.changed', params: {} });
    },
    'device.pair': async () =>
      (await remote.required()).invite({ role: 'device', sessionId: null }, PAIRING_MS),
    'session.share': async ({ sessionId, role, seconds = SHARE_SECONDS }) => {
      sessions.get(sessionId);
      return (await remote.required()).invite({ role, sessionId }, seconds * 1000);
    },
    'device.introduce': async ({ name }, { device: { deviceId, joining } }) => {
      if (joining) devices.spendLink(deviceId, name, joining);
      const body = `“${name}” has used a link to this computer, and now has access.`;
      peers.announce(body);
      remote.push({ title: 'A new device', body });
      await remote.gateway?.update();
    },
    'device.self': (_, { device: { deviceId, name, grant, sessionId } }) => ({
      deviceId,
      name,
      grant: [...grant],
      sessionId,
      computerName: hostname().replace(/\.local$/, ''),
    }),
    'device.leave': async (_, { device }) => {
      devices.remove(device.deviceId);
      await remote.gateway?.update();
    },
    'device.list': () => {
      const { paired = [], links = [] } = Object.groupBy(devices.all(), ({ credential }) =>
        credential === null ? 'links' : 'paired',
      );
      return { devices: paired.map(listed), links: links.map(listed) };
    },
    'device.change': ({ deviceId, ...changes }) => {
      devices.change(deviceId, changes);
      remote.gateway?.visitors.cutOff((id) => id === deviceId);
      peers.tell('host', { method: 'remote.changed', params: {} });
    },
    'device.revoke': async ({ deviceId }) => {
      devices.remove(deviceId);
      await remote.gateway?.update();
      return { deviceId };
    },
    'device.push': ({ target }, { device }) => {
      if (target) secureUrl(target.endpoint);
      devices.setPush(device.deviceId, target);
    },
  };
}
