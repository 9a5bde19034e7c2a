import { ChevronDown, ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { counted } from '../wording.ts';
import type { StepRow } from './items.ts';
import { RowView } from './row-view.tsx';
import { LineCounts } from './step.tsx';

export function Fold({
  rows,
  open,
  onToggle,
}: {
  rows: StepRow[];
  open: boolean;
  onToggle: () => void;
}): ReactNode {
  const steps = rows.filter(({ kind }) => kind !== 'reasoning');
  const failed = steps.filter(({ status }) => status === 'failed').length;
  const files = steps.flatMap((row) =>
    row.kind === 'edit' && row.status === 'done' ? row.files : [],
  );
  const commands = steps.filter(({ kind }) => kind === 'command').length;
  const tools = steps.filter(({ kind }) => kind === 'tool').length;
  const summary = [
    commands > 0 && counted(commands, 'command'),
    tools > 0 && counted(tools, 'tool call'),
    files.length > 0 && `${counted(new Set(files.map(({ path }) => path)).size, 'file')} changed`,
  ];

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
          <span className="shrink-0 font-medium">{counted(steps.length, 'step')}</span>
          <span className="truncate">{summary.filter(Boolean).join(', ')}</span>
          {files.length > 0 && <LineCounts files={files} />}
          {failed > 0 && <span className="shrink-0 text-xs text-bad">{failed} failed</span>}
        </button>
      </div>
      {open && rows.map((row) => <RowView key={row.id} shown={row} indented />)}
    </>
  );
}
