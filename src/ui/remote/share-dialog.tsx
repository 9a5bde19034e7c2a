import { useState, type ReactNode } from 'react';
import type { GuestRole } from '../../protocol/devices.ts';
import type { Session } from '../../protocol/sessions.ts';
import { Dialog } from '../controls/dialog.tsx';
import { Failure } from '../controls/failure.tsx';
import { Select } from '../controls/select.tsx';
import { useEngine, useEngineStatus } from '../state/engines.ts';
import { useCall } from '../state/use-call.ts';
import { DeviceList } from './device-list.tsx';
import { InvitationCard } from './invitation-card.tsx';

export function Share({ session, onClose }: { session: Session; onClose: () => void }): ReactNode {
  const { sessionId } = session;
  const engine = useEngine(session.engine);
  const status = useEngineStatus(session.engine, session.accountId);
  const level = engine?.levels.find((one) => one.level === session.level);
  const [role, setRole] = useState<GuestRole>('viewer');
  const [hours, setHours] = useState('24');
  const share = useCall('session.share');
  return (
    <Dialog title="Share this session" onClose={onClose} wide>
      <p className="text-sm text-muted">
        A guest needs only a browser. They see this whole conversation, with its commands, output
        and diffs, and nothing else of Reins.
      </p>
      <div className="-ml-2 flex flex-wrap items-center gap-1">
        <Select
          label="Role"
          value={role}
          options={[
            { value: 'viewer', label: 'Viewer', description: 'Reads' },
            { value: 'member', label: 'Member', description: 'Also sends and stops' },
            {
              value: 'approver',
              label: 'Approver',
              description: 'Also answers approvals, with once or no',
            },
          ]}
          onChange={setRole}
        />
        <Select
          label="Lasts"
          value={hours}
          options={[
            { value: '1', label: 'For an hour' },
            { value: '24', label: 'For a day' },
            { value: '168', label: 'For a week' },
          ]}
          onChange={setHours}
        />
        <button
          type="button"
          disabled={share.busy}
          className="button accent ml-auto"
          onClick={() => share.call({ sessionId, role, seconds: Number(hours) * 3600 })}
        >
          Make a link
        </button>
      </div>
      {role !== 'viewer' && (
        <p className="rounded-lg bg-warn-soft px-3 py-2 text-sm text-warn">
          Whoever can prompt has the agent’s reach on your computer, at “{level?.label}”, and can
          have it read files outside the project.
          {role === 'approver' && ' An approver can also let it run anything.'} Your {engine?.label}{' '}
          account pays{status?.state === 'ready' && `: ${status.payer}`}.
        </p>
      )}
      <Failure>{share.error}</Failure>
      {share.result && <InvitationCard invitation={share.result} />}
      <DeviceList sessionId={sessionId} />
    </Dialog>
  );
}
