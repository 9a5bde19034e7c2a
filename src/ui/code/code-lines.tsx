import { useEffect, useMemo, useRef, type ReactElement, type ReactNode } from 'react';
import { Virtualizer, type VirtualizerHandle } from 'virtua';
import { baseName } from '../paths.ts';
import { CodeLine, type Line } from './code-line.tsx';
import { useHighlight } from './use-highlight.tsx';

export interface Listing {
  path: string;
  /** Anything that goes above its lines. */
  heading?: ReactNode;
  lines: Line[];
}

export interface Commenting {
  start(line: Line): void;
  below(line: Line): ReactNode;
}

interface Props {
  label: string;
  listings: Listing[];
  /** Old and new side by side. */
  split?: boolean | undefined;
  commenting?: Commenting | undefined;
}

/** A line, and its place among all that are coloured. */
interface Cell {
  line: Line;
  index: number;
}

type Item = { heading: ReactNode } | { cells: (Cell | undefined)[] };

const LINE_HEIGHT = 20;

/** Files or diffs, numbered, coloured and wrapped. Only the lines on screen are drawn. */
export function CodeLines({ label, listings, split = false, commenting }: Props): ReactNode {
  const list = useRef<VirtualizerHandle>(null);
  const { sources, items, digits } = useMemo(() => layOut(listings, split), [listings, split]);
  const highlighted = useHighlight(sources);
  const marked = items.findIndex(
    (item) => 'cells' in item && item.cells[0]?.line.type === 'marked',
  );
  useEffect(() => {
    if (marked >= 0) list.current?.scrollToIndex(marked, { align: 'center' });
  }, [marked]);

  function draw(item: Item): ReactElement {
    if ('heading' in item) return <div>{item.heading}</div>;
    const { cells } = item;
    const lines = [...new Set(cells.flatMap((cell) => cell?.line ?? []))];
    return (
      <div>
        <div className={split ? 'grid grid-cols-2 divide-x' : undefined}>
          {cells.map((cell, side) =>
            cell ? (
              <CodeLine
                key={side}
                line={cell.line}
                number={
                  split && side === 0
                    ? (cell.line.numberBefore ?? cell.line.number)
                    : cell.line.number
                }
                spans={highlighted?.[cell.index]}
                digits={digits}
                onComment={commenting && (() => commenting.start(cell.line))}
              />
            ) : (
              <div key={side} className="bg-side" />
            ),
          )}
        </div>
        {commenting && lines.map((line, index) => <div key={index}>{commenting.below(line)}</div>)}
      </div>
    );
  }

  return (
    <div role="region" aria-label={label} tabIndex={0} className="scroller flex-auto">
      <Virtualizer ref={list} data={items} itemSize={LINE_HEIGHT}>
        {draw}
      </Virtualizer>
    </div>
  );
}

function layOut(listings: Listing[], split: boolean) {
  let index = 0;
  const items = listings.flatMap(({ heading, lines }): Item[] => {
    const cells = lines.map((line) => ({ line, index: index++ }));
    const rows = split ? sideBySide(cells) : cells.map((cell) => [cell]);
    return [...(heading ? [{ heading }] : []), ...rows.map((row) => ({ cells: row }))];
  });
  const sources = listings
    .filter(({ lines }) => lines.length > 0)
    .map(({ path, lines }) => ({
      code: lines.map(({ text }) => text).join('\n'),
      language: baseName(path).split('.').at(-1) ?? '',
    }));
  const digits = listings.reduce(
    (most, { lines }) => Math.max(most, String(lines.at(-1)?.number ?? '').length),
    2,
  );
  return { items, sources, digits };
}

/** An added line goes beside the first removed one that has nothing there yet. */
function sideBySide(cells: Cell[]): (Cell | undefined)[][] {
  const rows: (Cell | undefined)[][] = [];
  let open = 0;
  for (const cell of cells) {
    const { type } = cell.line;
    if (type === 'removed') rows.push([cell, undefined]);
    else if (type === 'added' && open < rows.length) rows[open++]?.splice(1, 1, cell);
    else open = rows.push([type === 'added' ? undefined : cell, cell]);
  }
  return rows;
}
