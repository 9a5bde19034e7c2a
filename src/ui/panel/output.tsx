import Anser from 'anser';
import { memo, useRef, type CSSProperties, type ReactNode } from 'react';
import { Virtualizer } from 'virtua';
import type { Row } from '../../protocol/rows.ts';
import { CopyButton } from '../controls/copy-button.tsx';
import { Empty } from '../controls/empty.tsx';
import { useFollow } from '../controls/use-follow.ts';
import { useCollectedPart } from '../state/use-part.ts';
import { asChunks, type Chunk } from './output-chunks.ts';

export function Output({ row }: { row: Row }): ReactNode {
  const chunks = useCollectedPart(row, 'output', asChunks);
  const running = row.status === 'running';
  if (chunks.length > 0) return <Chunks chunks={chunks} live={running} />;
  if (row.body?.output) return <Empty>Loading…</Empty>;
  return <Empty>{running ? 'No output yet.' : 'No output.'}</Empty>;
}

function Chunks({ chunks, live }: { chunks: readonly Chunk[]; live: boolean }): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const { onScroll, onResize } = useFollow(scroller, chunks.length, { atFirst: live });
  return (
    <>
      <div className="flex items-center justify-between pt-1 pr-2 pl-4 text-xs font-medium text-muted">
        Output
        <CopyButton
          label="Copy output"
          text={() => Anser.ansiToText(chunks.map(({ text }) => text).join(''))}
        />
      </div>
      <div
        ref={scroller}
        role="region"
        aria-label="Output"
        tabIndex={0}
        onScroll={onScroll}
        className="scroller flex-1 px-4 pb-4"
      >
        <Virtualizer data={chunks} onResize={onResize}>
          {(chunk) => <ChunkView chunk={chunk} />}
        </Virtualizer>
      </div>
    </>
  );
}

const ChunkView = memo(function ChunkView({ chunk }: { chunk: Chunk }): ReactNode {
  // A progress bar redraws its line after a carriage return, and only its last state counts.
  const lines = chunk.text.split(/\r*\n/).map((line) => line.split('\r').findLast(Boolean) ?? '');
  const spans = Anser.ansiToJson(chunk.style + lines.join('\n'), {
    use_classes: true,
    remove_empty: true,
  });
  return (
    <pre className="verbatim">
      {spans.map((span, index) => (
        <span key={index} style={styleOf(span)}>
          {span.content}
        </span>
      ))}
    </pre>
  );
});

function styleOf({
  fg,
  fg_truecolor,
  bg,
  bg_truecolor,
  decorations,
}: Anser.AnserJsonEntry): CSSProperties {
  const background = colorOf(bg, bg_truecolor);
  return {
    // A background is only a tint under the usual ink, which reads well in both themes.
    color: background
      ? undefined
      : (colorOf(fg, fg_truecolor) ??
        (decorations.includes('dim') ? 'var(--color-muted)' : undefined)),
    background: background && `color-mix(in srgb, ${background} 25%, transparent)`,
    fontWeight: decorations.includes('bold') ? 600 : undefined,
    fontStyle: decorations.includes('italic') ? 'italic' : undefined,
    textDecoration: decorations.includes('underline') ? 'underline' : undefined,
  };
}

function colorOf(name: string | null, rgb: string | null): string | undefined {
  if (!name) return undefined;
  if (name === 'ansi-truecolor') return `rgb(${rgb})`;
  const index = /^ansi-palette-(\d+)/.exec(name)?.[1];
  if (index) return `rgb(${Anser.ansiToJson(`\u001b[38;5;${index}m.`).at(-1)?.fg})`;
  return `var(--${name.replace('bright-', '')})`;
}
