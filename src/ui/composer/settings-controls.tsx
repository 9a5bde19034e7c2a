import type { ReactNode } from 'react';
import { describeLimit } from '../../client/limits.ts';
import type { EngineInfo, Settings } from '../../protocol/engines.ts';
import { Select } from '../controls/select.tsx';
import { accounts } from '../state/accounts.ts';
import { useEngineStatus } from '../state/engines.ts';
import { isPhone } from '../state/media.ts';
import { useStore } from '../state/use-store.ts';

interface Props {
  engine: EngineInfo;
  settings: Settings;
  accountId: string;
  onAccount: (accountId: string) => void;
  onChange: (change: Partial<Settings>) => void;
}

export function SettingsControls({
  engine,
  settings,
  accountId,
  onAccount,
  onChange,
}: Props): ReactNode {
  const status = useEngineStatus(engine.engine, accountId);
  const own = useStore(accounts).filter((account) => account.engine === engine.engine);
  const phone = useStore(isPhone);
  const models = status?.state === 'ready' ? status.models : [];
  const find = (name: string | null) => models.find(({ model }) => model === name);
  // The engine does not say which model is its default, so its first stands in.
  const effortsOf = (name: string | null): string[] => (find(name) ?? models[0])?.efforts ?? [];
  // What is chosen stays on offer, even if the engine does not list it.
  const offered = (names: string[], chosen: string | null): string[] =>
    chosen === null || names.includes(chosen) ? names : [...names, chosen];
  const efforts = offered(effortsOf(settings.model), settings.effort);

  return (
    <>
      <Select
        label="Level"
        value={settings.level}
        options={engine.levels.map(({ level, label, description, unavailable }) => ({
          value: level,
          label,
          description: unavailable ?? description,
          disabled: unavailable !== undefined,
        }))}
        onChange={(level) => onChange({ level })}
      />
      <Select
        label="Model"
        value={settings.model}
        options={[
          { value: null, label: phone ? 'Model' : 'Default model' },
          ...offered(
            models.map(({ model }) => model),
            settings.model,
          ).map((value) => ({ value, label: find(value)?.label ?? value })),
        ]}
        onChange={(model) =>
          onChange({
            model,
            effort: effortsOf(model).find((effort) => effort === settings.effort) ?? null,
          })
        }
      />
      {efforts.length > 0 && (
        <Select
          label="Effort"
          value={settings.effort}
          options={[
            { value: null, label: phone ? 'Effort' : 'Default effort' },
            ...efforts.map((value) => ({
              value,
              label: `${value.charAt(0).toUpperCase()}${value.slice(1)} effort`,
            })),
          ]}
          onChange={(effort) => onChange({ effort })}
        />
      )}
      {(own.length > 1 || accountId !== engine.engine) && (
        <Select
          label="Account"
          value={accountId}
          options={[
            ...own.map(({ accountId: value, name, limits }) => ({
              value,
              label: name,
              description: limits[0] && describeLimit(limits[0]),
            })),
            ...(own.some((one) => one.accountId === accountId)
              ? []
              : [{ value: accountId, label: 'A removed account' }]),
          ]}
          onChange={onAccount}
        />
      )}
    </>
  );
}
