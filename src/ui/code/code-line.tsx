import { diffWordsWithSpace } from 'diff';
import type { CSSProperties, ReactNode } from 'react';
import { Revealed } from '../controls/revealed.tsx';
import { counted } from '../wording.ts';
import type { Span } from './highlight-worker.ts';

export interface Line {
  type: 'plain' | 'added' | 'removed' | 'marked' | 'gap';
  text: string;
  number?: number;
  /** In a diff, an unchanged line's number before. */
  numberBefore?: number;
  /** The line that this one replaces, or is replaced by. */
  counterpart?: string;
  /** It ends in CRLF, among lines that do not. */
  showsReturn?: boolean;
}

/** A minified file is one line, and a line is drawn whole. */
const MOST_CHARACTERS = 10_000;
/** With more differences than this, the marks would say nothing. */
const MOST_WORD_EDITS = 20;

const looks = {
  plain: '',
  added: 'bg-good-soft',
  removed: 'bg-bad-soft',
  marked: 'bg-warn-soft',
  gap: 'bg-side',
};
const signs = { plain: '', added: '+', removed: '−', marked: '', gap: '⋯' };

export function cutShort(text: string): string {
  const more = text.length - MOST_CHARACTERS;
  return more > 0
    ? `${text.slice(0, MOST_CHARACTERS)}… (${counted(more, 'more character')})`
    : text;
}

interface Props {
  line: Line;
  number: number | undefined;
  spans: readonly Span[] | undefined;
  digits: number;
  onComment?: (() => void) | undefined;
}

export function CodeLine({ line, number, spans, digits, onComment }: Props): ReactNode {
  const { type, text } = line;
  const gutter = (
    <>
      <span style={{ width: `${digits + 1.5}ch` }} className="text-right">
        {number}
      </span>
      <span className="w-6 text-center">{signs[type]}</span>
    </>
  );
  const look = 'flex shrink-0 items-start text-muted select-none';
  return (
    <div data-line={type} className={`verbatim flex min-w-0 pr-3 ${looks[type]}`}>
      {onComment && number ? (
        <button
          type="button"
          title="Comment"
          aria-label={`Comment on line ${number}`}
          className={`${look} hover:bg-hover hover:text-link`}
          onClick={onComment}
        >
          {gutter}
        </button>
      ) : (
        <span className={look}>{gutter}</span>
      )}
      <span className="min-w-0" style={hangingIndent(text)}>
        {pieces(spans ?? [[text]], changedRanges(line)).map(
          ({ piece, color, isChanged }, index) => (
            <span
              key={index}
              style={{ color }}
              data-changed={isChanged || undefined}
              className={isChanged ? (type === 'added' ? 'bg-good/12' : 'bg-bad/12') : undefined}
            >
              <Revealed text={piece} />
            </span>
          ),
        )}
        {line.showsReturn && <Revealed text={'\r'} />}
      </span>
    </div>
  );
}

/** Where the changed words start and end, in turn. */
function changedRanges({ text, counterpart }: Line): number[] {
  const changes = counterpart
    ? (diffWordsWithSpace(counterpart, text, { maxEditLength: MOST_WORD_EDITS }) ?? [])
    : [];
  const edges = [];
  let at = 0;
  for (const { value, added, removed } of changes) {
    if (added) edges.push(at, at + value.length);
    if (!removed) at += value.length;
  }
  return edges;
}

/** The coloured spans, cut again at these edges. */
function pieces(
  spans: readonly Span[],
  edges: number[],
): { piece: string; color: string | undefined; isChanged: boolean }[] {
  const cut = [];
  let [at, edge] = [0, 0];
  for (const [text, color] of spans) {
    for (let rest = text; rest;) {
      while ((edges[edge] ?? Infinity) <= at) edge++;
      const piece = rest.slice(0, (edges[edge] ?? Infinity) - at);
      cut.push({ piece, color, isChanged: edge % 2 === 1 });
      [rest, at] = [rest.slice(piece.length), at + piece.length];
    }
  }
  return cut;
}

/** What wraps continues under its own line's code, and not at the margin. */
function hangingIndent(text: string): CSSProperties {
  const columns = Math.min(text.search(/[^ ]|$/), 12) + 2;
  return { paddingLeft: `${columns}ch`, textIndent: `-${columns}ch` };
}
