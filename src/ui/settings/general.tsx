import { useState, type ReactNode } from 'react';
import { Revealed } from '../controls/revealed.tsx';
import { Select } from '../controls/select.tsx';
import { pushTarget, switchPush } from '../remote/push.ts';
import { boundKey, forgetComputer, LOCAL, paired } from '../state/computers.ts';
import { act, useMay } from '../state/daemon.ts';
import { dialog } from '../state/dialog.ts';
import { theme } from '../state/preferences.ts';
import { offeredLink } from '../state/sign-in.ts';
import { showError } from '../state/toast.ts';
import { useQuery } from '../state/use-query.ts';
import { useStore } from '../state/use-store.ts';
import { Section } from './section.tsx';

const NOTIFIED = 'Of approvals, questions, failures and finished runs that you are not looking at.';

export function GeneralSettings(): ReactNode {
  const chosen = useStore(theme);
  const isOwner = useMay('own');
  return (
    <>
      <Section title="Theme">
        <Select
          label="Theme"
          value={chosen}
          options={[
            { value: 'system', label: 'System' },
            { value: 'light', label: 'Light' },
            { value: 'dark', label: 'Dark' },
          ]}
          onChange={(value) => theme.set(value)}
        />
      </Section>
      {isOwner && (boundKey === LOCAL ? <DesktopNotifications /> : <PushNotifications />)}
      <Computers />
      {isOwner && <Rules />}
    </>
  );
}

function DesktopNotifications(): ReactNode {
  const [permission, setPermission] = useState(globalThis.Notification?.permission ?? 'denied');
  return (
    <Section title="Notifications" about={NOTIFIED}>
      {permission === 'default' ? (
        <button
          type="button"
          className="button"
          onClick={() => void Notification.requestPermission().then(setPermission)}
        >
          Turn on
        </button>
      ) : (
        <p className="text-sm text-muted">
          {permission === 'granted' ? 'On' : 'Blocked by the browser'}
        </p>
      )}
    </Section>
  );
}

function PushNotifications(): ReactNode {
  const isOn = useStore(pushTarget, Boolean);
  return (
    <Section title="Notifications" about={NOTIFIED}>
      <button
        type="button"
        className="button"
        onClick={() => void switchPush(!isOn).catch(showError)}
      >
        Turn {isOn ? 'off' : 'on'}
      </button>
    </Section>
  );
}

function Computers(): ReactNode {
  const computers = useStore(paired);
  function add(): void {
    dialog.set(undefined);
    offeredLink.set('');
  }
  function forget(deviceId: string, name: string): void {
    if (confirm(`Forget ${name} on this device, with any messages not yet sent to it?`))
      forgetComputer(deviceId).catch(showError);
  }
  return (
    <>
      <Section title="Computers" about="One list holds the sessions of all that you pair with.">
        <button type="button" className="button" onClick={add}>
          Add
        </button>
      </Section>
      {computers.map(({ deviceId, computerName, relay, sessionId }) => (
        <div key={deviceId} className="flex items-center gap-3 text-sm">
          <p className="flex-1 truncate">
            {computerName}{' '}
            <span className="text-muted">
              {sessionId && '· as a guest'} · {new URL(relay).host}
            </span>
          </p>
          <button type="button" className="button" onClick={() => forget(deviceId, computerName)}>
            Forget
          </button>
        </div>
      ))}
    </>
  );
}

function Rules(): ReactNode {
  const { result, error, refresh } = useQuery('rule.list', {});
  const about = result?.rules.length
    ? 'Agents do these without asking.'
    : 'Nothing yet. Answering an approval with “Always” saves a rule here.';
  return (
    <>
      <Section title="Always allowed" about={error ?? about} />
      {result?.rules.map(({ ruleId, rule, cwd }) => (
        <div key={ruleId} className="flex items-center gap-3">
          <div className="min-w-0 flex-1">
            <p className="verbatim">
              <Revealed text={rule} />
            </p>
            <p className="text-xs wrap-anywhere text-muted">{cwd}</p>
          </div>
          <button
            type="button"
            className="button"
            onClick={() => act('rule.revoke', { ruleId }, refresh)}
          >
            Revoke
          </button>
        </div>
      ))}
    </>
  );
}
