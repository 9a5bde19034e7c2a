import { ChevronDown, ChevronRight, Trash2 } from 'lucide-react';
import { use, type ReactNode } from 'react';
import type { ChangedFile } from '../../protocol/changes.ts';
import { FileHeading } from '../code/diff.tsx';
import { IconButton } from '../controls/icon-button.tsx';
import { imageSource } from '../controls/thumbnail.tsx';
import { act } from '../state/daemon.ts';
import { Place } from '../state/session-views.ts';
import { useQuery } from '../state/use-query.ts';

interface Props {
  file: ChangedFile;
  isOpen: boolean;
  onToggle: () => void;
  /** For a diff that was too large to come unasked. */
  onAsk: () => void;
  /** Present where files can be staged and discarded. */
  onChanged: (() => void) | undefined;
}

export function ChangedFileHeading({ file, isOpen, onToggle, onAsk, onChanged }: Props): ReactNode {
  const { sessionId } = use(Place).timeline;
  const { path, movedTo, staged, binary, hunks, change } = file;
  const paths = movedTo ? [path, movedTo] : [path];
  function discard(): void {
    if (
      confirm(change === 'add' ? `Delete ${path}?` : `Discard all uncommitted changes to ${path}?`)
    )
      act('git.discard', { sessionId, paths }, onChanged);
  }
  return (
    <>
      <FileHeading file={file}>
        <div className="-mr-1 flex shrink-0 items-center">
          {onChanged && (
            <>
              <label className="flex min-h-control min-w-control items-center justify-center gap-1.5 px-1 text-xs text-muted">
                <input
                  type="checkbox"
                  aria-label={`Stage ${path}`}
                  checked={staged === 'all'}
                  ref={(box) => {
                    if (box) box.indeterminate = staged === 'some';
                  }}
                  onChange={({ target }) =>
                    act('git.stage', { sessionId, paths, staged: target.checked }, onChanged)
                  }
                />
                <span className="max-md:hidden">Stage</span>
              </label>
              <IconButton icon={Trash2} label={`Discard ${path}`} onClick={discard} />
            </>
          )}
          <IconButton
            icon={isOpen ? ChevronDown : ChevronRight}
            label={`${isOpen ? 'Fold' : 'Open'} ${path}`}
            onClick={onToggle}
          />
        </div>
      </FileHeading>
      {isOpen && binary && <Binary file={file} />}
      {isOpen && !binary && hunks === undefined && (
        <button type="button" className="button m-3" onClick={onAsk}>
          Show this diff
        </button>
      )}
    </>
  );
}

function Binary({
  file: { path, movedTo = path, change, blobs },
}: {
  file: ChangedFile;
}): ReactNode {
  if (!/\.(png|jpe?g|gif|webp)$/i.test(movedTo))
    return <p className="p-3 text-sm text-muted">A binary file.</p>;
  return (
    <div className="flex h-48 gap-2 p-2">
      {change !== 'add' && <Picture label="Before" path={path} blob={blobs.before} />}
      {change !== 'delete' && <Picture label="After" path={movedTo} blob={blobs.after} />}
    </div>
  );
}

function Picture({
  label,
  path,
  blob,
}: {
  label: string;
  path: string;
  blob: string | undefined;
}): ReactNode {
  const { sessionId } = use(Place).timeline;
  const stored = useQuery('changes.image', blob ? { sessionId, path, blob } : undefined);
  const present = useQuery('file.read', blob ? undefined : { sessionId, path });
  const image = stored.result ?? (present.result?.type === 'image' && present.result.image);
  return (
    <figure className="flex min-w-0 flex-1 flex-col items-center gap-1 rounded-lg bg-soft p-2">
      <figcaption className="text-xs text-muted">
        {stored.error ?? present.error ?? label}
      </figcaption>
      {image && (
        <img
          alt={`${path}, ${label.toLowerCase()}`}
          src={imageSource(image)}
          className="min-h-0 object-contain"
        />
      )}
    </figure>
  );
}
