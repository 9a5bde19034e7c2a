import { useState, type ReactNode } from 'react';
import type { Row } from '../../protocol/rows.ts';
import { usePart } from '../state/use-part.ts';
import { counted } from '../wording.ts';

interface Props {
  row: Extract<Row, { text: string }>;
  children: (text: string) => ReactNode;
}

/** A row's text, with a way to the rest if its head holds only the start. */
export function RowText({ row, children }: Props): ReactNode {
  const [whole, setWhole] = useState(false);
  const missing = (row.body?.text ?? 0) - row.text.length;
  if (whole) return <WholeText row={row}>{children}</WholeText>;
  return (
    <>
      {children(row.text)}
      {missing > 0 && (
        <button type="button" className="button mt-2" onClick={() => setWhole(true)}>
          Show {counted(missing, 'more character')}
        </button>
      )}
    </>
  );
}

function WholeText({ row, children }: Props): ReactNode {
  return children(usePart(row, 'text'));
}
