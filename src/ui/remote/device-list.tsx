import type { ReactNode } from 'react';
import type { RemoteDevice } from '../../protocol/devices.ts';
import { now } from '../state/clock.ts';
import { act, sessions } from '../state/daemon.ts';
import { useStore } from '../state/use-store.ts';
import { age } from '../wording.ts';
import { useRemote } from './use-remote.ts';

/** All devices, guests and open links, or those of one session. */
export function DeviceList({ sessionId }: { sessionId?: string }): ReactNode {
  const { devices = [], links = [] } = useRemote('device.list') ?? {};
  const shown = [...devices, ...links].filter(
    (device) => !sessionId || device.sessionId === sessionId,
  );
  return (
    <ul aria-label="Devices" className="empty:hidden">
      {shown.map((device) => (
        <DeviceItem key={device.deviceId} device={device} isLink={links.includes(device)} />
      ))}
    </ul>
  );
}

function DeviceItem({ device, isLink }: { device: RemoteDevice; isLink: boolean }): ReactNode {
  const { deviceId, name, role, sessionId, terminal, connected, lastSeen, expires } = device;
  const time = useStore(now);
  const session = sessions.get()?.find((one) => one.sessionId === sessionId);
  const facts = [
    connected ? 'Connected' : lastSeen && `Last seen: ${age(time - lastSeen)}`,
    session && `${role} of “${session.title}”`,
    expires && `ends in ${age(expires - time)}`,
  ];
  return (
    <li className="flex items-center gap-3 border-t py-2">
      <div className="min-w-0 flex-1">
        <input
          key={name}
          aria-label={`Name of ${name}`}
          defaultValue={name}
          readOnly={isLink}
          maxLength={60}
          onKeyDown={({ key, currentTarget }) => key === 'Enter' && currentTarget.blur()}
          onBlur={({ target }) =>
            target.value !== name && act('device.change', { deviceId, name: target.value })
          }
          className="field -ml-2.5 border-transparent bg-transparent not-read-only:hover:border-line"
        />
        <p className="truncate text-xs text-muted first-letter:uppercase">
          {facts.filter(Boolean).join(' · ')}
        </p>
      </div>
      {role === 'device' && !isLink && (
        <label className="flex min-h-control items-center gap-1.5 text-sm text-muted">
          <input
            type="checkbox"
            defaultChecked={terminal}
            onChange={({ target }) => act('device.change', { deviceId, terminal: target.checked })}
          />
          Terminal
        </label>
      )}
      <button type="button" className="button" onClick={() => act('device.revoke', { deviceId })}>
        {isLink ? 'Withdraw' : 'Revoke'}
      </button>
    </li>
  );
}
