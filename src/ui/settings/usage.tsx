import { useState, type ReactNode } from 'react';
import type { UsageGroup, UsageRow } from '../../protocol/accounts.ts';
import { Empty } from '../controls/empty.tsx';
import { Select } from '../controls/select.tsx';
import { Tabs } from '../controls/tabs.tsx';
import { IndexingNote } from '../palette/indexing-note.tsx';
import { baseName } from '../paths.ts';
import { useQuery } from '../state/use-query.ts';

const groups = {
  Day: 'day',
  Project: 'project',
  Model: 'model',
  Account: 'account',
} satisfies Record<string, UsageGroup>;
const short = new Intl.NumberFormat('en', { notation: 'compact' });
const tokensOf = ({ input, cached, output }: UsageRow): number => input + cached + output;

export function UsageSettings(): ReactNode {
  const [name, setName] = useState<keyof typeof groups>('Day');
  const [days, setDays] = useState('30');
  const by = groups[name];
  const { result, error } = useQuery('usage.get', { by, days: Number(days) });
  const rows = by === 'day' ? result?.rows.toReversed() : result?.rows;
  const most = Math.max(1, ...(rows ?? []).map(tokensOf));
  return (
    <>
      <div className="flex flex-wrap items-center justify-between border-t pt-3">
        <Tabs
          label="By"
          names={Object.keys(groups) as (typeof name)[]}
          chosen={name}
          onChoose={setName}
        />
        <Select
          label="Time"
          value={days}
          options={['7', '30', '365'].map((value) => ({ value, label: `Last ${value} days` }))}
          onChange={setDays}
        />
      </div>
      {rows?.length ? (
        <table className="text-right text-sm tabular-nums">
          <thead className="text-xs text-muted">
            <tr className="*:pb-1 *:font-medium">
              <th className="text-left">{name}</th>
              {['In', 'Cached', 'Out', 'Cost'].map((heading) => (
                <th key={heading} className="w-14 md:w-20">
                  {heading}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row) => (
              <tr key={row.name}>
                <td title={row.name} className="max-w-0 py-1 pr-2 text-left">
                  <p className="truncate">{by === 'project' ? baseName(row.name) : row.name}</p>
                  <div
                    style={{ width: `${(100 * tokensOf(row)) / most}%` }}
                    className="h-1.5 rounded-full bg-accent"
                  />
                </td>
                {[row.input, row.cached, row.output].map((count, index) => (
                  <td key={index}>{short.format(count)}</td>
                ))}
                <td className={row.cost === null ? 'text-xs text-muted' : undefined}>
                  {row.cost === null ? 'unknown' : `$${row.cost.toFixed(2)}`}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      ) : (
        <Empty>{error ?? (rows ? 'Nothing was used in that time.' : 'Loading…')}</Empty>
      )}
      <p className="text-xs text-muted">
        Tokens, terminal sessions included. Cost is the engine’s own reckoning at list prices, and
        leaves out what it does not report.
      </p>
      <IndexingNote />
    </>
  );
}
