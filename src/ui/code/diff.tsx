import { use, useMemo, type ReactNode } from 'react';
import type { ChangedFile } from '../../protocol/changes.ts';
import type { FileChange } from '../../protocol/rows.ts';
import { Link } from '../controls/link.tsx';
import { Revealed } from '../controls/revealed.tsx';
import { relativeTo } from '../paths.ts';
import { sessionHref } from '../state/route.ts';
import { Place } from '../state/session-views.ts';
import { LineCounts } from '../timeline/step.tsx';
import { CodeLines, type Listing } from './code-lines.tsx';
import { linesByFile } from './diff-lines.ts';

type File = FileChange & Partial<Pick<ChangedFile, 'hunks' | 'modes'>>;

const EXECUTABLE = '100755';

/** One `diff` for all the files, or else each with its own hunks. */
export function Diff({ diff, files }: { diff?: string; files: File[] }): ReactNode {
  const listings = useMemo(
    () => (diff === undefined ? files.map((file) => listingOf(file)) : listDiff(diff, files)),
    [diff, files],
  );
  return <CodeLines label="Diff" listings={listings} />;
}

export function listingOf(file: File, heading: ReactNode = <FileHeading file={file} />): Listing {
  return {
    path: file.movedTo ?? file.path,
    heading,
    lines: (file.hunks && linesByFile(file.hunks)?.flat()) || [],
  };
}

/** A diff that does not parse, or does not match its files, is shown whole as it was written. */
function listDiff(diff: string, files: FileChange[]): Listing[] {
  const parsed = linesByFile(diff);
  const matches = parsed?.length === files.length;
  const listings = files.map((file, index) => ({
    ...listingOf(file),
    lines: (matches && parsed[index]) || [],
  }));
  if (matches || !diff) return listings;
  return [
    ...listings,
    { path: 'diff', lines: diff.split(/\r?\n/).map((text) => ({ type: 'plain', text })) },
  ];
}

export function FileHeading({ file, children }: { file: File; children?: ReactNode }): ReactNode {
  const { timeline, cwd } = use(Place);
  const { path, movedTo, change } = file;
  const name = (
    <Revealed
      text={[path, movedTo].flatMap((one) => (one ? relativeTo(cwd, one) : [])).join(' → ')}
    />
  );
  return (
    <div className="flex min-h-8 items-center gap-2 border-y bg-side px-3 py-0.5 text-sm">
      {change === 'delete' ? (
        <span className="font-medium wrap-anywhere">{name}</span>
      ) : (
        <Link
          href={sessionHref(timeline.sessionId, { file: movedTo ?? path })}
          className="font-medium wrap-anywhere hover:underline"
        >
          {name}
        </Link>
      )}
      <span className="flex-1 text-xs text-muted">{noteOn(file)}</span>
      <LineCounts files={[file]} />
      {children}
    </div>
  );
}

function noteOn({ change, modes: { before, after } = {} }: File): string {
  if (change !== 'update') return change === 'add' ? 'new' : 'deleted';
  if (before === after) return '';
  return after === EXECUTABLE
    ? 'now executable'
    : before === EXECUTABLE
      ? 'no longer executable'
      : '';
}
