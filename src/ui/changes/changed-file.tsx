import { ChevronDown, ChevronRight, Trash2 } from 'lucide-react';
import { use, type ReactNode } from 'react';
import type { ChangedFile } from '../../protocol/changes.ts';
import { FileHeading } from '../code/diff.tsx';
import { IconButton } from '../controls/icon-button.tsx';
import { imageSource } from '../controls/thumbnail.tsx';
import { Place } from '../state/session-views.ts';
import { useQuery } from '../state/use-query.ts';

interface Props {
  file: ChangedFile;
  isOpen: boolean;
  onToggle: () => void;
  /** For a diff that was too large to come unasked. */
  onAsk: () => void;
  /** Present where files can be staged and discarded. */
  staging?: { isStaged: boolean; onStage: () => void; onDiscard: () => void } | undefined;
}

export function ChangedFileHeading({ file, isOpen, onToggle, onAsk, staging }: Props): ReactNode {
  const { path, movedTo, binary, hunks, conflicted } = file;
  const name = movedTo ? `${path} → ${movedTo}` : path;
  return (
    <>
      <FileHeading file={file}>
        {conflicted && <span className="text-xs font-medium text-bad">conflict</span>}
        <div className="-mr-1 flex shrink-0 items-center">
          {staging && (
            <>
              <label className="flex min-h-control min-w-control items-center justify-center gap-1.5 px-1 text-xs text-muted">
                <input
                  type="checkbox"
                  aria-label={`Stage ${name}`}
                  checked={staging.isStaged}
                  onChange={staging.onStage}
                />
                <span className="max-md:hidden">Stage</span>
              </label>
              <IconButton icon={Trash2} label={`Discard ${name}`} onClick={staging.onDiscard} />
            </>
          )}
          <IconButton
            icon={isOpen ? ChevronDown : ChevronRight}
            label={`${isOpen ? 'Fold' : 'Open'} ${name}`}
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

function Binary({ file }: { file: ChangedFile }): ReactNode {
  const { path, movedTo = path, change, blobs, digest } = file;
  if (!/\.(png|jpe?g|gif|webp)$/i.test(movedTo))
    return <p className="p-3 text-sm text-muted">A binary file.</p>;
  return (
    <div className="flex h-48 gap-2 p-2">
      {change !== 'add' && <Picture label="Before" path={path} blob={blobs.before} />}
      {/* A file on disk has no id, so the key has it read again when it changes. */}
      {change !== 'delete' && (
        <Picture key={digest} label="After" path={movedTo} blob={blobs.after} />
      )}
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
