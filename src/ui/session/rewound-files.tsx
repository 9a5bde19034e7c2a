import type { ReactNode } from 'react';
import type { PastRewind } from '../../protocol/changes.ts';
import type { Session } from '../../protocol/sessions.ts';
import { Dialog } from '../controls/dialog.tsx';
import { Failure } from '../controls/failure.tsx';
import { useCall } from '../state/use-call.ts';
import { useQuery } from '../state/use-query.ts';
import { counted } from '../wording.ts';
import { LeftFiles } from './left-files.tsx';

/** Lists a session's rewinds, and puts back the files that one of them replaced. */
export function RewoundFiles({
  session: { sessionId },
  onClose,
}: {
  session: Session;
  onClose: () => void;
}): ReactNode {
  const { result, error } = useQuery('rewind.list', { sessionId });
  return (
    <Dialog title="Recover rewound files" onClose={onClose}>
      <p className="text-sm text-muted">
        {result?.rewinds.length === 0
          ? 'No rewind has changed a file in this session.'
          : 'Put back undoes what a rewind did to the files, and keeps what has changed since. The conversation stays as it is.'}
      </p>
      <Failure>{error}</Failure>
      {result?.rewinds.map((rewind) => (
        <OneRewind key={rewind.number} sessionId={sessionId} rewind={rewind} />
      ))}
    </Dialog>
  );
}

function OneRewind({ sessionId, rewind }: { sessionId: string; rewind: PastRewind }): ReactNode {
  const { number, at, folder, paths, fileCount } = rewind;
  const putBack = useCall('rewind.putBack');
  const time = new Date(at).toLocaleString([], { dateStyle: 'medium', timeStyle: 'short' });
  return (
    <div className="flex shrink-0 flex-col gap-2 border-t pt-3 text-sm">
      <div className="flex items-center justify-between gap-2">
        <h3 className="font-medium">
          {time}, {counted(fileCount, 'file')}
        </h3>
        <button
          type="button"
          className="button"
          disabled={putBack.busy}
          onClick={() => putBack.call({ sessionId, number })}
        >
          Put back
        </button>
      </div>
      <p className="font-mono text-xs wrap-anywhere">
        {paths.join(', ')}
        {fileCount > paths.length && ', …'}
      </p>
      {folder && (
        <p className="text-xs wrap-anywhere text-muted">
          Copies are in <span className="font-mono select-all">{folder}</span>
        </p>
      )}
      {putBack.result && (
        <>
          <p role="status">
            {putBack.result.noFiles ?? `Put back ${counted(putBack.result.files.length, 'file')}.`}
          </p>
          <LeftFiles left={putBack.result.left} />
        </>
      )}
      <Failure>{putBack.error}</Failure>
    </div>
  );
}
