import { parsePatch, type StructuredPatchHunk } from 'diff';
import { use, useMemo, type ReactNode } from 'react';
import type { FileChange } from '../../protocol/rows.ts';
import { Link } from '../controls/link.tsx';
import { Revealed } from '../controls/revealed.tsx';
import { relativeTo } from '../paths.ts';
import { sessionHref } from '../state/route.ts';
import { Place } from '../state/session-views.ts';
import { LineCounts } from '../timeline/step.tsx';
import { CodeLines, type Line, type Listing } from './code-lines.tsx';

export function Diff({ diff, files }: { diff: string; files: FileChange[] }): ReactNode {
  const listings = useMemo(() => listDiff(diff.replaceAll('\r\n', '\n'), files), [diff, files]);
  return <CodeLines label="Diff" listings={listings} />;
}

/** A diff that does not parse, or does not match its files, is shown whole as it was written. */
function listDiff(diff: string, files: FileChange[]): Listing[] {
  const patches = hunksByFile(diff);
  const matches = patches?.length === files.length;
  const listings = files.map((file, index) => ({
    path: file.path,
    heading: <FileHeading file={file} />,
    lines: matches ? (patches[index] ?? []).flatMap(hunkLines) : [],
  }));
  if (matches || !diff) return listings;
  return [
    ...listings,
    { path: 'diff', lines: diff.split('\n').map((text) => ({ type: 'plain', text })) },
  ];
}

function hunksByFile(diff: string): StructuredPatchHunk[][] | undefined {
  try {
    return parsePatch(diff).map(({ hunks }) => hunks);
  } catch {
    return undefined;
  }
}

function hunkLines({ oldStart, newStart, lines }: StructuredPatchHunk, index: number): Line[] {
  let [before, after] = [oldStart, newStart];
  const listed = lines
    .filter((line) => !line.startsWith('\\'))
    .map((line): Line => {
      const text = line.slice(1);
      if (line.startsWith('-')) return { type: 'removed', text, number: before++ };
      if (line.startsWith('+')) return { type: 'added', text, number: after++ };
      before += 1;
      return { type: 'plain', text, number: after++ };
    });
  return index > 0 ? [{ type: 'gap', text: '' }, ...listed] : listed;
}

function FileHeading({ file }: { file: FileChange }): ReactNode {
  const { timeline, cwd } = use(Place);
  const { path, movedTo, change } = file;
  const name = (
    <Revealed
      text={[path, movedTo].flatMap((one) => (one ? relativeTo(cwd, one) : [])).join(' → ')}
    />
  );
  return (
    <>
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
      <span className="flex-1 text-xs text-muted">
        {{ add: 'new', delete: 'deleted', update: '' }[change]}
      </span>
      <LineCounts files={[file]} />
    </>
  );
}
