import type { ReactNode } from 'react';
import type { DiscardEffect } from '../../protocol/changes.ts';
import type { Params } from '../../protocol/methods.ts';
import { Dialog } from '../controls/dialog.tsx';
import { Failure } from '../controls/failure.tsx';
import { Revealed } from '../controls/revealed.tsx';
import { useQuery } from '../state/use-query.ts';

interface Props {
  request: Params<'git.discard'>;
  onDiscard: (request: Params<'git.discard'>) => void;
  onClose: () => void;
}

/** The daemon says what would happen, since the diff does not show all that is on disk. */
export function DiscardDialog({ request, onDiscard, onClose }: Props): ReactNode {
  const { result: preview, error } = useQuery('git.previewDiscard', request);
  return (
    <Dialog title="Discard these changes?" onClose={onClose}>
      {preview && (
        <ul className="flex flex-col gap-1 text-sm wrap-anywhere">
          {preview.files.map(({ path, effect, unstages }) => (
            <li key={path}>
              <span className="font-medium">
                <Revealed text={path} />
              </span>{' '}
              {outcomeOf(effect)}
              {unstages && ' What is staged for it is dropped.'}
            </li>
          ))}
        </ul>
      )}
      <Failure>{error}</Failure>
      {!error && (
        <p className="text-sm text-muted">{preview ? 'You can undo this.' : 'Checking…'}</p>
      )}
      <div className="flex justify-end gap-2">
        <button type="button" data-autofocus className="button" onClick={onClose}>
          Cancel
        </button>
        <button
          type="button"
          disabled={!preview}
          className="button text-bad"
          onClick={() => {
            onDiscard({ ...request, digest: preview?.digest });
            onClose();
          }}
        >
          Discard
        </button>
      </div>
    </Dialog>
  );
}

function outcomeOf(effect: DiscardEffect): string {
  switch (effect) {
    case 'delete':
      return 'is deleted.';
    case 'overwrite':
      return 'is overwritten with its earlier version.';
    case 'recreate':
      return 'comes back.';
    case 'none':
      return 'is not on disk, and stays that way.';
  }
}
