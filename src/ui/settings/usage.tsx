import { useState, type ReactNode } from 'react';
import { DAY_MS, describeCost, totalOf } from '../../client/limits.ts';
import type { UsageGroup, UsageSum } from '../../protocol/accounts.ts';
import { Empty } from '../controls/empty.tsx';
import { Select } from '../controls/select.tsx';
import { Tabs } from '../controls/tabs.tsx';
import { IndexingNote } from '../palette/indexing-note.tsx';
import { baseName } from '../paths.ts';
import { useQuery } from '../state/use-query.ts';
import { Section } from './section.tsx';

const groups = {
  Day: 'day',
  Project: 'project',
  Model: 'model',
  Account: 'account',
} satisfies Record<string, UsageGroup>;
const short = new Intl.NumberFormat('en', { notation: 'compact' });
const tokensOf = ({ input, cached, output }: UsageSum): number => input + cached + output;

// A day's name is a date with no zone, which `Date` reads as UTC.
const dayOf = new Intl.DateTimeFormat([], { month: 'short', day: 'numeric', timeZone: 'UTC' });

export function UsageSettings(): ReactNode {
  const [name, setName] = useState<keyof typeof groups>('Day');
  const [span, setSpan] = useState('30');
  const [by, days] = [groups[name], Number(span)];
  const daily = useQuery('usage.get', { by: 'day', days });
  const grouped = useQuery('usage.get', by === 'day' ? undefined : { by, days });
  const rows = by === 'day' ? daily.result?.rows.toReversed() : grouped.result?.rows;
  const total = daily.result && totalOf(daily.result.rows);
  const cost = total && describeCost(total);
  return (
    <>
      <Section
        title={total ? `${short.format(tokensOf(total))} tokens` : 'Tokens'}
        about={total && (cost ? `${cost} at list prices` : 'Cost unknown')}
      >
        <Select
          label="Time"
          value={span}
          options={['7', '30', '365'].map((value) => ({ value, label: `Last ${value} days` }))}
          onChange={setSpan}
        />
      </Section>
      <Chart rows={daily.result?.rows ?? []} days={days} />
      <Tabs
        label="By"
        names={Object.keys(groups) as (typeof name)[]}
        chosen={name}
        onChoose={setName}
      />
      {rows?.length ? (
        <Table heading={name} rows={rows} />
      ) : (
        <Empty>
          {daily.error ?? grouped.error ?? (rows ? 'Nothing was used in that time.' : 'Loading…')}
        </Empty>
      )}
      <p className="text-xs text-muted">
        Terminal sessions are included. Cost is the engine’s own reckoning; ≥ marks a sum of which
        it reported only a part.
      </p>
      <IndexingNote />
    </>
  );
}

/** A column for each day, also for those with no use. */
function Chart({ rows, days }: { rows: UsageSum[]; days: number }): ReactNode {
  const used = new Map(rows.map((row) => [Date.parse(row.name), tokensOf(row)]));
  const [now] = useState(() => new Date());
  // The computer may be a day ahead of this device.
  const last = Math.max(Date.UTC(now.getFullYear(), now.getMonth(), now.getDate()), ...used.keys());
  const first = last - (days - 1) * DAY_MS;
  const most = Math.max(1, ...used.values());
  return (
    <div role="img" aria-label="Tokens by day" className="text-xs text-muted">
      <div className="flex h-20 border-b">
        {Array.from({ length: days }, (_, index) => first + index * DAY_MS).map((day) => (
          <div
            key={day}
            title={`${dayOf.format(day)}: ${short.format(used.get(day) ?? 0)}`}
            className="flex flex-1 items-end justify-center hover:bg-hover"
          >
            {used.has(day) && (
              <div
                style={{ height: `${(100 * (used.get(day) ?? 0)) / most}%` }}
                className="min-h-px w-3/4 rounded-t-xs bg-accent"
              />
            )}
          </div>
        ))}
      </div>
      <div className="flex justify-between pt-1">
        <span>{dayOf.format(first)}</span>
        {used.size > 0 && <span>at most {short.format(most)} a day</span>}
        <span>{dayOf.format(last)}</span>
      </div>
    </div>
  );
}

function Table({ heading, rows }: { heading: keyof typeof groups; rows: UsageSum[] }): ReactNode {
  const namesakes = Map.groupBy(rows, ({ name }) => baseName(name));
  const labelOf = (name: string): string => {
    if (heading === 'Day') return dayOf.format(Date.parse(name));
    if (heading !== 'Project') return name;
    const parts = namesakes.get(baseName(name))?.length === 1 ? 1 : 2;
    return name.split(/[\\/]/).slice(-parts).join('/');
  };
  return (
    <table className="text-right text-sm whitespace-nowrap tabular-nums">
      <thead className="text-xs text-muted">
        <tr className="*:pb-1 *:font-medium">
          <th className="w-full text-left">{heading}</th>
          {['In', 'Cached', 'Out'].map((part) => (
            <th key={part} className="max-md:hidden">
              {part}
            </th>
          ))}
          <th>Tokens</th>
          <th>Cost</th>
        </tr>
      </thead>
      <tbody>
        {rows.map((row, index) => (
          <tr key={index} className="border-t *:py-1 *:not-first:pl-5 md:*:not-first:pl-8">
            <td title={row.name} className="max-w-0 truncate text-left">
              {labelOf(row.name)}
            </td>
            {[row.input, row.cached, row.output].map((count, part) => (
              <td key={part} className="text-muted max-md:hidden">
                {short.format(count)}
              </td>
            ))}
            <td>{short.format(tokensOf(row))}</td>
            <td>{describeCost(row) ?? <span className="text-muted">unknown</span>}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
