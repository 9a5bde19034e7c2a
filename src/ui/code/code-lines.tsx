import {
  useEffect,
  useMemo,
  useRef,
  type CSSProperties,
  type ReactElement,
  type ReactNode,
} from 'react';
import { Virtualizer, type VirtualizerHandle } from 'virtua';
import { Revealed } from '../controls/revealed.tsx';
import { baseName } from '../paths.ts';
import { colored, useHighlight } from './use-highlight.tsx';

export interface Line {
  type: 'plain' | 'added' | 'removed' | 'marked' | 'gap';
  text: string;
  number?: number;
}

export interface Listing {
  path: string;
  heading?: ReactNode;
  lines: Line[];
}

const LINE_HEIGHT = 20;
const looks = {
  plain: '',
  added: 'bg-good-soft',
  removed: 'bg-bad-soft',
  marked: 'bg-warn-soft',
  gap: 'bg-side',
};
const signs = { plain: '', added: '+', removed: '−', marked: '', gap: '⋯' };

/** Files or diffs, numbered, coloured and wrapped. Only the lines on screen are drawn. */
export function CodeLines({ label, listings }: { label: string; listings: Listing[] }): ReactNode {
  const list = useRef<VirtualizerHandle>(null);
  const { sources, items, digits } = useMemo(() => layOut(listings), [listings]);
  const highlighted = useHighlight(sources);

  const marked = items.findIndex((item) => 'line' in item && item.line.type === 'marked');
  useEffect(() => {
    if (marked >= 0) list.current?.scrollToIndex(marked, { align: 'center' });
  }, [marked]);

  function draw(item: (typeof items)[number]): ReactElement {
    if ('heading' in item)
      return (
        <div className="flex items-center gap-2 border-b bg-side px-3 py-1.5 text-sm">
          {item.heading}
        </div>
      );
    const { type, text, number } = item.line;
    return (
      <div data-line={type} className={`verbatim flex pr-3 ${looks[type]}`}>
        <span
          aria-hidden
          style={{ width: `${digits + 1.5}ch` }}
          className="shrink-0 text-right text-muted select-none"
        >
          {number}
        </span>
        <span className="w-6 shrink-0 text-center text-muted select-none">{signs[type]}</span>
        <span className="min-w-0" style={hangingIndent(text)}>
          {colored(highlighted?.[item.index] ?? [[text]], (piece) => (
            <Revealed text={piece} />
          ))}
        </span>
      </div>
    );
  }

  return (
    <div role="region" aria-label={label} tabIndex={0} className="scroller flex-auto">
      <Virtualizer ref={list} data={items} itemSize={LINE_HEIGHT}>
        {draw}
      </Virtualizer>
    </div>
  );
}

/** What wraps continues under its own line's code, and not at the margin. */
function hangingIndent(text: string): CSSProperties {
  const columns = Math.min(text.search(/[^ ]|$/), 12) + 2;
  return { paddingLeft: `${columns}ch`, textIndent: `-${columns}ch` };
}

function layOut(listings: Listing[]) {
  let index = 0;
  const items = listings.flatMap(({ heading, lines }) => [
    ...(heading ? [{ heading }] : []),
    ...lines.map((line) => ({ line, index: index++ })),
  ]);
  const sources = listings
    .filter(({ lines }) => lines.length > 0)
    .map(({ path, lines }) => ({
      code: lines.map(({ text }) => text).join('\n'),
      language: baseName(path).split('.').at(-1) ?? '',
    }));
  const digits = Math.max(
    2,
    ...listings.map(({ lines }) => String(lines.at(-1)?.number ?? '').length),
  );
  return { items, sources, digits };
}
