import { useState, type ReactNode } from 'react';
import type { AccountKind } from '../../protocol/accounts.ts';
import type { EngineInfo } from '../../protocol/engines.ts';
import { Failure } from '../controls/failure.tsx';
import { Tabs } from '../controls/tabs.tsx';
import { useCall } from '../state/use-call.ts';

const kinds = {
  'Sign-in': 'sign-in',
  'API key': 'key',
  'Model provider': 'provider',
} satisfies Record<string, AccountKind>;

export function AccountForm({
  engine: { engine, signIn },
  onAdded,
}: {
  engine: EngineInfo;
  onAdded: () => void;
}): ReactNode {
  const [chosen, setChosen] = useState<keyof typeof kinds>('Sign-in');
  const [typed, setTyped] = useState<Record<string, string>>({});
  const add = useCall('account.add', onAdded);
  const kind = kinds[chosen];
  const fields = Object.entries({
    name: 'Name',
    ...(kind === 'sign-in' &&
      signIn.place === 'terminal' && { folder: 'A folder that you have for it (optional)' }),
    ...(kind === 'key' && { key: signIn.keyName }),
    ...(kind === 'provider' && { baseUrl: 'Base URL', model: 'Model', key: 'Key (optional)' }),
  });
  const given = Object.fromEntries(
    fields.flatMap(([field]) => (typed[field]?.trim() ? [[field, typed[field].trim()]] : [])),
  );
  return (
    <form
      className="flex flex-col gap-2 rounded-xl bg-side p-3"
      action={() => add.call({ name: '', ...given, engine, kind })}
    >
      <Tabs
        label="Kind"
        names={Object.keys(kinds) as (typeof chosen)[]}
        chosen={chosen}
        onChoose={setChosen}
      />
      {fields.map(([field, label]) => (
        <label key={field} className="flex flex-col gap-1 text-xs text-muted">
          {label}
          <input
            type={field === 'key' ? 'password' : 'text'}
            required={!label.endsWith('(optional)')}
            autoFocus={field === 'name'}
            spellCheck={false}
            autoComplete="off"
            autoCapitalize="none"
            value={typed[field] ?? ''}
            onChange={({ target }) => setTyped({ ...typed, [field]: target.value })}
            className="field text-ink"
          />
        </label>
      ))}
      <Failure>{add.error}</Failure>
      <button type="submit" disabled={add.busy} className="button accent self-start">
        Add
      </button>
    </form>
  );
}
