import type { ReactNode } from 'react';
import { Dialog } from '../controls/dialog.tsx';
import { Revealed } from '../controls/revealed.tsx';
import { Select } from '../controls/select.tsx';
import { act } from '../state/daemon.ts';
import { dialog } from '../state/dialog.ts';
import { theme } from '../state/preferences.ts';
import { useQuery } from '../state/use-query.ts';
import { useStore } from '../state/use-store.ts';

export function Settings(): ReactNode {
  const chosen = useStore(theme);
  const { result, error, refresh } = useQuery('rule.list', {});
  return (
    <Dialog title="Settings" onClose={() => dialog.set(undefined)}>
      <div className="flex items-center justify-between border-t pt-3">
        <h3 className="font-medium">Theme</h3>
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
      </div>
      <div className="border-t pt-3">
        <h3 className="font-medium">Always allowed</h3>
        <p className="text-sm text-muted">
          {error ??
            (result?.rules.length
              ? 'Agents do these without asking.'
              : 'Nothing yet. Answering an approval with “Always” saves a rule here.')}
        </p>
      </div>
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
    </Dialog>
  );
}
