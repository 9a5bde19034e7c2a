import type { Row, RowOf } from '../../protocol/rows.ts';

const FOLD_FROM = 4;

/** A row that takes one line, and opens in the panel. */
export type StepRow = RowOf<'command' | 'edit' | 'tool' | 'reasoning' | 'subagent'>;

/** A fold is named after its last row, since an older page can add rows only in front. */
export type Item = { key: string } & (
  | { type: 'row'; row: Row }
  | { type: 'fold'; rows: StepRow[] }
);

export function isStep<R extends Pick<Row, 'kind'>>(row: R): row is R & StepRow {
  return ['command', 'edit', 'tool', 'reasoning', 'subagent'].includes(row.kind);
}

/**
 * Folds each long run of finished steps that something follows. With `beingRead`, only rows that
 * were folded already or are older than all of those may fold, so that nothing on screen moves.
 */
export function foldRows(rows: readonly Row[], beingRead: readonly Item[] = []): Item[] {
  const known = beingRead.flatMap(rowsOf);
  const oldestKnown = known[0]?.position ?? Infinity;
  const folded = new Set(
    beingRead.flatMap((item) => (item.type === 'fold' ? item.rows.map(({ id }) => id) : [])),
  );
  const mayFold = (row: Row): boolean =>
    row.status !== 'running' &&
    row.kind !== 'subagent' &&
    (row.position < oldestKnown || folded.has(row.id));

  const items: Item[] = [];
  let run: StepRow[] = [];
  for (const row of withoutOldChecklists(rows, new Set(known.map(({ id }) => id)))) {
    if (isStep(row) && mayFold(row)) run.push(row);
    else {
      items.push(...close(run), single(row));
      run = [];
    }
  }
  return [...items, ...run.map(single)];
}

/** An engine may write its checklist anew at each step. A turn shows its last, and those on screen. */
function withoutOldChecklists(rows: readonly Row[], shown: Set<string>): Row[] {
  const marks = rows.filter(({ kind }) => kind === 'checklist' || kind === 'user');
  const old = new Set(
    marks.filter(
      (row, index) =>
        row.kind === 'checklist' && marks[index + 1]?.kind === 'checklist' && !shown.has(row.id),
    ),
  );
  return rows.filter((row) => !old.has(row));
}

function close(run: StepRow[]): Item[] {
  const long = run.filter(({ kind }) => kind !== 'reasoning').length >= FOLD_FROM;
  return long ? [{ key: `fold ${run.at(-1)?.id}`, type: 'fold', rows: run }] : run.map(single);
}

function single(row: Row): Item {
  return { key: row.id, type: 'row', row };
}

export function rowsOf(item: Item): Row[] {
  return item.type === 'row' ? [item.row] : item.rows;
}
