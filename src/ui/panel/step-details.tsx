import type { ReactNode } from 'react';
import type { Row, RowOf } from '../../protocol/rows.ts';
import { Diff } from '../code/diff.tsx';
import { CopyButton } from '../controls/copy-button.tsx';
import { Revealed } from '../controls/revealed.tsx';
import { Markdown } from '../markdown/markdown.tsx';
import { usePart } from '../state/use-part.ts';
import { StoredImage } from '../timeline/stored-image.tsx';
import { FileView } from './file-view.tsx';
import { Output } from './output.tsx';

export function StepDetails({
  row,
}: {
  row: RowOf<'reasoning' | 'command' | 'edit' | 'tool'>;
}): ReactNode {
  switch (row.kind) {
    case 'reasoning':
      return <Reasoning row={row} />;
    case 'edit':
      return <Edit row={row} />;
    case 'command':
      return (
        <>
          <Input row={row} part="command" folder={row.cwd} />
          <Output row={row} />
        </>
      );
    case 'tool': {
      const call = (
        <>
          <Input row={row} part="input" />
          {row.images && (
            <div className="flex flex-wrap gap-2 p-4">
              {row.images.map(({ imageId }, index) => (
                <StoredImage key={index} imageId={imageId} />
              ))}
            </div>
          )}
          {(!row.images || row.output || row.body?.output) && <Output row={row} />}
        </>
      );
      return row.action === 'read' && row.path ? (
        <FileView path={row.path} fallback={call} />
      ) : (
        call
      );
    }
  }
}

/** What a step was given, above what came of it. */
export function Input({
  row,
  part,
  folder,
}: {
  row: Row;
  part: 'command' | 'input';
  folder?: string | undefined;
}): ReactNode {
  const text = usePart(row, part);
  if (!text) return null;
  return (
    <div
      tabIndex={0}
      className="flex scroller max-h-2/5 shrink-0 items-start gap-2 border-b bg-side py-2 pr-2 pl-4"
    >
      <div className="min-w-0 flex-1 self-center py-1">
        <pre className="verbatim">
          <Revealed text={text} />
        </pre>
        {folder && <p className="mt-1 text-xs wrap-anywhere text-muted">in {folder}</p>}
      </div>
      <CopyButton label={`Copy ${part}`} text={() => text} />
    </div>
  );
}

function Reasoning({ row }: { row: RowOf<'reasoning'> }): ReactNode {
  const text = usePart(row, 'text');
  return (
    <div tabIndex={0} className="scroller p-4">
      <Markdown
        text={text || 'The engine did not share this reasoning.'}
        streaming={row.status === 'running'}
      />
    </div>
  );
}

function Edit({ row }: { row: RowOf<'edit'> }): ReactNode {
  const failure = usePart(row, 'output');
  return (
    <>
      {failure && row.status !== 'done' && (
        <p className="verbatim scroller max-h-1/3 shrink-0 border-b px-4 py-3 text-bad">
          {failure}
        </p>
      )}
      <Diff diff={usePart(row, 'diff')} files={row.files} />
    </>
  );
}
