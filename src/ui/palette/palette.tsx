import { useState, type ReactNode } from 'react';
import type { Search } from '../../protocol/search.ts';
import { ChoiceList } from '../controls/choice-list.tsx';
import { Dialog } from '../controls/dialog.tsx';
import { Select } from '../controls/select.tsx';
import { useChoices } from '../controls/use-choices.ts';
import { baseName } from '../paths.ts';
import { sessions } from '../state/daemon.ts';
import { dialog } from '../state/dialog.ts';
import { engines } from '../state/engines.ts';
import { route } from '../state/route.ts';
import { useStore } from '../state/use-store.ts';
import { indexing } from './indexing-note.tsx';
import { commandOptions, hitOption, kindNames, sessionOptions } from './options.tsx';
import { useSearch } from './use-search.ts';

const THIS_SESSION = 'session';

export function Palette({ inSession }: { inSession: boolean }): ReactNode {
  const all = useStore(sessions) ?? [];
  const engineList = useStore(engines)?.engines ?? [];
  const openId = useStore(route, (here) =>
    here.screen === 'session' ? here.sessionId : undefined,
  );
  const { sessionsLeft, percent } = useStore(indexing);
  const [typed, setTyped] = useState('');
  /** A project's folder, the open session, or everywhere. */
  const [scope, setScope] = useState<string | null>(inSession ? THIS_SESSION : null);
  const [engine, setEngine] = useState<string | null>(null);
  const [kind, setKind] = useState<NonNullable<Search['kind']> | null>(null);

  const text = typed.trim();
  const where = scope === THIS_SESSION ? { sessionId: openId } : { cwd: scope ?? undefined };
  const found = useSearch(
    { text, ...where, engine: engine ?? undefined, kind: kind ?? undefined },
    percent,
  );
  const listed = all.filter(
    (one) => (scope ?? one.cwd) === one.cwd && (engine ?? one.engine) === one.engine,
  );
  const options = [
    ...(kind ? [] : sessionOptions(listed, text)),
    ...(scope || engine || kind ? [] : commandOptions(text, !!openId)),
    ...found.hits.map((hit) =>
      hitOption(
        hit,
        scope === THIS_SESSION ? undefined : all.find((one) => one.sessionId === hit.sessionId),
      ),
    ),
  ];
  const close = (): void => dialog.set(undefined);
  const choices = useChoices(
    text,
    options.map(({ pick }) => () => {
      close();
      pick();
    }),
  );
  const notes = [
    found.error,
    text && found.settled && options.length === 0 && !found.error && 'Nothing was found.',
    found.more && 'There is more. Add a word or a filter.',
    sessionsLeft > 0 && `Still indexing (${percent}%), so older rows may be missing.`,
  ];

  return (
    <Dialog title="Search" onClose={close} wide>
      <input
        data-autofocus
        aria-label="Search"
        placeholder="Messages, commands, output, diffs, sessions"
        maxLength={1000}
        value={typed}
        onChange={({ target }) => setTyped(target.value)}
        className="field shrink-0 py-1.5"
        {...choices.field}
      />
      <div className="-mx-1 -my-1.5 flex shrink-0">
        <Select
          label="Where"
          value={scope}
          options={[
            { value: null, label: 'Everywhere' },
            ...(openId ? [{ value: THIS_SESSION, label: 'This session' }] : []),
            ...[...new Set(all.map(({ cwd }) => cwd))].map((cwd) => ({
              value: cwd,
              label: baseName(cwd),
              description: cwd,
            })),
          ]}
          onChange={setScope}
        />
        <Select
          label="Engine"
          value={engine}
          options={[
            { value: null, label: 'Any engine' },
            ...engineList.map(({ engine: value, label }) => ({ value, label })),
          ]}
          onChange={setEngine}
        />
        <Select
          label="Kind"
          value={kind}
          options={[
            { value: null, label: 'Any kind' },
            ...Object.entries(kindNames).map(([value, label]) => ({
              value: value as keyof typeof kindNames,
              label,
            })),
          ]}
          onChange={setKind}
        />
      </div>
      <ChoiceList
        label="Results"
        choices={choices}
        options={options.map(({ content }) => content)}
        className="-mx-2"
      />
      <p role="status" className="text-xs text-muted empty:hidden">
        {notes.filter(Boolean).join(' ')}
      </p>
    </Dialog>
  );
}
