import { useState, type ReactNode } from 'react';
import type { RemoteStatus } from '../../protocol/devices.ts';
import type { Params } from '../../protocol/methods.ts';
import { Copyable } from '../controls/copyable.tsx';
import { Failure } from '../controls/failure.tsx';
import { DeviceList } from '../remote/device-list.tsx';
import { InvitationCard } from '../remote/invitation-card.tsx';
import { useRemote } from '../remote/use-remote.ts';
import { now } from '../state/clock.ts';
import { act } from '../state/daemon.ts';
import { useCall } from '../state/use-call.ts';
import { useStore } from '../state/use-store.ts';
import { age } from '../wording.ts';
import { Section } from './section.tsx';

export function RemoteSettings(): ReactNode {
  const status = useRemote('remote.status');
  const switchOn = useCall('remote.on');
  const pairing = useCall('device.pair');
  if (!status) return null;
  const { state, relay } = status;
  const recoveryLink = switchOn.result?.recoveryLink;
  return (
    <>
      <Section title="Remote access" about={describe(status)}>
        {state !== 'off' && (
          <button type="button" className="button" onClick={() => act('remote.off', {})}>
            Switch off
          </button>
        )}
        {state === 'off' && relay && (
          <button
            type="button"
            disabled={switchOn.busy}
            className="button accent"
            onClick={() => switchOn.call({})}
          >
            Switch on
          </button>
        )}
      </Section>
      {state === 'off' && (
        <RelayForm isFirst={!relay} busy={switchOn.busy} onSubmit={switchOn.call} />
      )}
      <Failure>{switchOn.error}</Failure>
      {recoveryLink && (
        <>
          <p className="text-sm text-warn">
            Keep this recovery link away from this computer. It is shown once, and gets you back
            into your relay account if the computer is lost.
          </p>
          <Copyable label="recovery link" text={recoveryLink} oneLine />
        </>
      )}
      {relay && (
        <>
          <Section
            title="Devices"
            about="A paired device can do all that you can here, except pair others or change the relay."
          >
            {state === 'online' && (
              <button
                type="button"
                disabled={pairing.busy}
                className="button accent"
                onClick={() => pairing.call({})}
              >
                Pair a device
              </button>
            )}
          </Section>
          <Failure>{pairing.error}</Failure>
          {pairing.result && <InvitationCard invitation={pairing.result} />}
          <DeviceList />
        </>
      )}
      {state === 'online' && !status.ownPort && <RelayAccount />}
    </>
  );
}

function describe({ state, relay, reason = '', ownPort }: RemoteStatus): string {
  const tunnel = ownPort ? ` Point your tunnel at http://127.0.0.1:${ownPort}.` : '';
  return {
    off: `Off. When it is on, phones steer this computer through a relay that can read nothing${relay ? `: ${relay}` : ''}.`,
    connecting: `Connecting to ${relay}…`,
    online: `On, through ${relay}.${tunnel}`,
    offline: `On, but offline. ${reason}`,
  }[state];
}

function RelayForm({
  isFirst,
  busy,
  onSubmit,
}: {
  isFirst: boolean;
  busy: boolean;
  onSubmit: (wanted: Params<'remote.on'>) => void;
}): ReactNode {
  const [address, setAddress] = useState('');
  const [app, setApp] = useState('');
  const isInvite = address.includes('#');
  return (
    <form
      className="flex flex-col gap-2"
      action={() =>
        onSubmit({
          ...(isInvite ? { link: address } : { own: { url: address } }),
          unpair: true,
          app: app.trim() || undefined,
        })
      }
    >
      <label className="flex flex-col gap-1 text-sm text-muted">
        {isFirst ? 'Paste' : 'To change relay, which unpairs all devices, paste'} a relay’s invite
        link. Or give the address of a tunnel that you have, such as Tailscale or cloudflared, and
        Reins runs the relay here.
        <input
          placeholder="https://"
          value={address}
          onChange={({ target }) => setAddress(target.value)}
          className="field text-ink"
        />
      </label>
      {isInvite && (
        <label className="flex flex-col gap-1 text-sm text-muted">
          Where phones load the app, if not from the relay (optional)
          <input
            placeholder="https://"
            value={app}
            onChange={({ target }) => setApp(target.value)}
            className="field text-ink"
          />
        </label>
      )}
      <button
        type="submit"
        disabled={busy || !address.trim()}
        className={`button self-start ${isFirst ? 'accent' : ''}`}
      >
        {busy ? 'Connecting…' : isFirst ? 'Connect' : 'Unpair all, and connect'}
      </button>
    </form>
  );
}

function RelayAccount(): ReactNode {
  const account = useRemote('remote.account');
  const invite = useCall('remote.invite');
  const time = useStore(now);
  if (!account) return null;
  const { plan, devices, guests, sessions } = account.usage;
  const quotas = Object.entries({
    Devices: devices,
    Guests: guests,
    'Sessions open remotely': sessions,
  }).map(([name, { used, most }]) => `${name}: ${used}${most === null ? '' : ` of ${most}`}`);
  return (
    <>
      <Section title={plan ? `Relay plan: ${plan}` : 'Relay account'} about={quotas.join(' · ')}>
        <button type="button" className="button" onClick={() => invite.call({})}>
          Add a computer
        </button>
      </Section>
      <Failure>{invite.error}</Failure>
      {invite.result && (
        <Copyable label="invite" text={`reins remote on '${invite.result.link}'`} />
      )}
      {account.computers
        .filter(({ isThis }) => !isThis)
        .map(({ computerId, lastSeen }) => (
          <div key={computerId} className="flex items-center gap-3 text-sm">
            <p className="flex-1">
              Computer {computerId.slice(0, 8)}{' '}
              <span className="text-muted">· last seen: {age(time - lastSeen)}</span>
            </p>
            <button
              type="button"
              className="button"
              onClick={() => act('remote.forget', { computerId })}
            >
              Remove
            </button>
          </div>
        ))}
    </>
  );
}
