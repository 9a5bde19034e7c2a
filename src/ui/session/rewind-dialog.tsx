import { use, useState, type ReactNode } from 'react';
import { senderOf } from '../../protocol/agent-messages.ts';
import type { RowOf } from '../../protocol/rows.ts';
import { Diff } from '../code/diff.tsx';
import { Dialog } from '../controls/dialog.tsx';
import { Failure } from '../controls/failure.tsx';
import { Place } from '../state/session-views.ts';
import { useCall } from '../state/use-call.ts';
import { usePart } from '../state/use-part.ts';
import { useQuery } from '../state/use-query.ts';
import { counted, firstLine } from '../wording.ts';
import { fork, offerAgain } from './fork.ts';
import { LeftFiles } from './left-files.tsx';

export function RewindDialog({
  row,
  onClose,
}: {
  row: RowOf<'user'>;
  onClose: () => void;
}): ReactNode {
  const { sessionId } = use(Place).timeline;
  const text = usePart(row, 'text');
  const [keepFiles, setKeepFiles] = useState(false);
  const {
    result: preview,
    error,
    refresh,
  } = useQuery('rewind.preview', { sessionId, rowId: row.id });
  const { files = [], left = [] } = preview ?? {};
  const rewind = useCall('rewind.apply', () => offerAgain({ ...row, text }, sessionId));
  return (
    <Dialog title="Go back to before this message" onClose={onClose} wide>
      <p className="shrink-0 truncate rounded-lg bg-soft px-3 py-2 text-sm">
        {firstLine(row.by ? senderOf(text).text : text)}
      </p>
      <p className="text-sm text-muted">
        {preview
          ? (preview.noFiles ??
            `The agent forgets it and all after it. ${counted(keepFiles ? 0 : files.length, 'file')} will change. Only the agent's changes are undone, and you can recover them later from the session's menu.`)
          : !error && 'Comparing the files…'}
      </p>
      {!keepFiles && <LeftFiles left={left} />}
      {files.length > 0 && !keepFiles && (
        <div className="flex min-h-24 flex-col overflow-hidden rounded-lg border bg-page">
          <Diff files={files} />
        </div>
      )}
      <Failure>{error ?? rewind.error}</Failure>
      <div className="flex shrink-0 flex-wrap items-center justify-end gap-2">
        {(files.length > 0 || error) && (
          <label className="mr-auto flex min-h-control items-center gap-2 text-sm">
            <input
              type="checkbox"
              checked={keepFiles}
              onChange={({ target }) => setKeepFiles(target.checked)}
            />{' '}
            Keep the files
          </label>
        )}
        {rewind.error && (
          <button type="button" className="button" onClick={refresh}>
            Compare again
          </button>
        )}
        <button type="button" className="button" onClick={() => fork(sessionId, { ...row, text })}>
          Fork instead
        </button>
        <button
          type="button"
          disabled={!(preview ?? keepFiles) || rewind.busy}
          className="button accent"
          onClick={() =>
            rewind.call({ sessionId, rowId: row.id, digest: preview?.digest, keepFiles })
          }
        >
          Rewind
        </button>
      </div>
    </Dialog>
  );
}
