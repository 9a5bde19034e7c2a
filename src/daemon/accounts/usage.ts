import type { TranscriptFact } from '../../engines/engine.ts';
import type { UsageGroup, UsageSum } from '../../protocol/accounts.ts';
import type { Database } from '../store/database.ts';

export type UsageFact = Extract<TranscriptFact, { type: 'usage' }>;

/** Adds a response to its day's sums, unless it is counted already. */
export function countUsage(
  db: Database,
  fact: UsageFact,
  { project, account }: { project: string; account: string },
): void {
  const [input, cached, output] = [fact.input, fact.cached, fact.output].map(
    (count) => Math.round(count) || 0,
  ) as [number, number, number];
  const known = db.get<{ usage: number; output: number }>(
    'SELECT usage, output FROM responses WHERE id = ?',
    fact.id,
  );
  if (known && known.output >= output) return;
  const row = known
    ? db.get<{ usage: number }>(
        'UPDATE usage SET output = output + ? WHERE usage = ? RETURNING usage',
        output - known.output,
        known.usage,
      )
    : db.get<{ usage: number }>(
        `INSERT INTO usage (day, project, model, account, input, cached, output, cost)
         VALUES (
           coalesce(date(?1, 'localtime'), date('now', 'localtime')), ?2, ?3, ?4, ?5, ?6, ?7, ?8
         )
         ON CONFLICT DO UPDATE SET
           input = input + ?5, cached = cached + ?6, output = output + ?7,
           cost = coalesce(cost + ?8, cost, ?8)
         RETURNING usage`,
        String(fact.time),
        project,
        String(fact.model ?? 'unknown'),
        account,
        input,
        cached,
        output,
        fact.cost,
      );
  db.run('REPLACE INTO responses VALUES (?, ?, ?)', fact.id, row?.usage ?? 0, output);
}

export function sumUsage(db: Database, by: UsageGroup, days: number): UsageSum[] {
  const rows = db.all<Omit<UsageSum, 'isPartial'> & { unpriced: number }>(
    `SELECT ${by} AS name, sum(input) AS input, sum(cached) AS cached, sum(output) AS output,
       sum(cost) AS cost, sum(cost IS NULL) AS unpriced
     FROM usage WHERE day > date('now', 'localtime', ?)
     GROUP BY name ORDER BY ${by === 'day' ? 'name' : 'sum(input + cached + output) DESC'}`,
    `-${days} days`,
  );
  return rows.map(({ unpriced, ...row }) => ({ ...row, isPartial: unpriced > 0 }));
}
