import { use, useMemo, type ReactNode } from 'react';
import { cutShort, type Line } from '../code/code-line.tsx';
import { CodeLines } from '../code/code-lines.tsx';
import { Empty } from '../controls/empty.tsx';
import { imageSource } from '../controls/thumbnail.tsx';
import { Markdown } from '../markdown/markdown.tsx';
import { Previewed } from '../markdown/project-files.tsx';
import { Place } from '../state/session-views.ts';
import { useQuery } from '../state/use-query.ts';
import { counted } from '../wording.ts';
import { useRefreshing } from './use-refreshing.ts';

interface Props {
  path: string;
  line?: number;
  /** As Markdown, instead of its source. */
  rendered?: boolean;
  /** Shown if the file cannot be read. */
  fallback?: ReactNode;
}

/** The file as it is now. */
export function FileView({ path, line, rendered, fallback }: Props): ReactNode {
  const { sessionId } = use(Place).timeline;
  const { result: file, error, refresh } = useQuery('file.read', { sessionId, path });
  useRefreshing(refresh);
  const listings = useMemo(
    () => (file?.type === 'text' ? [{ path, lines: listLines(file.text, line) }] : []),
    [file, path, line],
  );

  if (error) return fallback ?? <Empty title="This file cannot be shown">{error}</Empty>;
  if (!file) return <Empty>Loading…</Empty>;
  switch (file.type) {
    case 'text':
      if (rendered)
        return (
          <div tabIndex={0} className="scroller p-4">
            <Previewed value={path}>
              <Markdown text={fenceFrontMatter(file.text)} />
            </Previewed>
          </div>
        );
      return file.text ? (
        <CodeLines label="File" listings={listings} />
      ) : (
        <Empty>This file is empty.</Empty>
      );
    case 'image':
      return (
        <img
          alt={path}
          src={imageSource(file.image)}
          className="m-auto min-h-0 object-contain p-4"
        />
      );
    case 'binary':
      return <Empty>A binary file of {counted(file.bytes, 'byte')}.</Empty>;
  }
}

/** Skills and agents' instructions begin with YAML, which Markdown would take for a heading. */
function fenceFrontMatter(text: string): string {
  return text.replace(/^---\r?\n([\w-]+:.*?)\r?\n---(?=\r?\n|$)/s, '~~~~yaml\n$1\n~~~~');
}

function listLines(text: string, marked: number | undefined): Line[] {
  return text
    .replace(/\r?\n$/, '')
    .split(/\r?\n/)
    .map((line, index) => ({
      type: index + 1 === marked ? 'marked' : 'plain',
      number: index + 1,
      text: cutShort(line),
    }));
}
