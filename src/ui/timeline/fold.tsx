import { ChevronDown, ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { counted } from '../wording.ts';
import type { StepRow } from './items.ts';
import { RowView } from './row-view.tsx';
import { LineCounts } from './step.tsx';

const nouns = { command: 'command', tool: 'tool call', edit: 'edit' };

export function Fold({
  rows,
  open,
  onToggle,
}: {
  rows: StepRow[];
  open: boolean;
  onToggle: () => void;
}): ReactNode {
  const failed = rows.filter(({ status }) => status === 'failed').length;
  const files = rows.flatMap((row) =>
    row.kind === 'edit' && row.status === 'done' ? row.files : [],
  );
  const summary = Object.entries(nouns).flatMap(([kind, noun]) => {
    const count = rows.filter((row) => row.kind === kind).length;
    return count > 0 ? counted(count, noun) : [];
  });

  return (
    <>
      <div className="column">
        <button
          type="button"
          aria-expanded={open}
          onClick={onToggle}
          className="line -mx-2 w-[calc(100%+1rem)] text-muted"
        >
          {open ? <ChevronDown /> : <ChevronRight />}
          <span className="truncate font-medium">{summary.join(', ')}</span>
          {files.length > 0 && <LineCounts files={files} />}
          {failed > 0 && <span className="shrink-0 text-xs text-bad">{failed} failed</span>}
        </button>
      </div>
      {open && rows.map((row) => <RowView key={row.id} shown={row} indented />)}
    </>
  );
}
