import { ArrowDown } from 'lucide-react';
import { useCallback, useEffect, useRef, useState, type ReactElement, type ReactNode } from 'react';
import { Virtualizer } from 'virtua';
import type { PendingMessage } from '../../client/pending-messages.ts';
import type { SessionView } from '../../client/session-view.ts';
import type { Row } from '../../protocol/rows.ts';
import { Empty } from '../controls/empty.tsx';
import { useFollow } from '../controls/use-follow.ts';
import { showError } from '../state/toast.ts';
import { useStore } from '../state/use-store.ts';
import { Fold } from './fold.tsx';
import type { Item } from './items.ts';
import { RowView } from './row-view.tsx';
import { useItems } from './use-items.ts';

const TOP_SPACE = 24;
const TYPICAL_ROW = 56;
/** Older rows load while this many pixels are still left above. */
const LOAD_AHEAD = 1200;
const noRows: readonly Row[] = [];

interface Props {
  label: string;
  view: SessionView;
  pending?: readonly PendingMessage[];
  /** What the agent is doing, if anything. */
  activity: string | undefined;
  /** Follows the last row. */
  children?: ReactNode;
}

export function Timeline(props: Props): ReactNode {
  const window = useStore(props.view.window);
  const rows = window?.rows ?? noRows;
  if (rows.length > 0 || props.pending?.length) {
    return <Rows {...props} rows={rows} hasOlder={window?.hasOlder ?? false} />;
  }
  return <Empty>{window ? (props.activity ?? 'No messages yet.') : 'Loading…'}</Empty>;
}

function Rows({
  label,
  view,
  rows,
  hasOlder,
  pending = [],
  activity,
  children,
}: Props & { rows: readonly Row[]; hasOlder: boolean }): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const [unfolded, setUnfolded] = useState<readonly string[]>([]);
  const { following, follow, unfollow, onScroll, onResize } = useFollow(
    scroller,
    rows.length + pending.length,
  );
  const { items, shifting, onScrollEnd } = useItems(rows, following);

  const loadAhead = useCallback(() => {
    if (scroller.current && scroller.current.scrollTop < LOAD_AHEAD)
      view.loadOlder().catch(showError);
  }, [view]);
  // A page that folds into a few lines leaves nothing to scroll, and so no scroll event.
  const oldest = rows[0]?.position;
  useEffect(() => {
    const frame = requestAnimationFrame(loadAhead);
    return () => cancelAnimationFrame(frame);
  }, [oldest, loadAhead]);

  const justSent = pending.findLast(({ place }) => place === 'device')?.id;
  useEffect(() => {
    if (justSent) follow();
  }, [justSent, follow]);

  function toggle(key: string): void {
    if (unfolded.includes(key)) return setUnfolded(unfolded.filter((one) => one !== key));
    setUnfolded([...unfolded, key]);
    // What opens must grow downwards from where the person pressed.
    const { scrollHeight = 0, clientHeight = 0 } = scroller.current ?? {};
    if (scrollHeight > clientHeight) unfollow();
  }

  // A pending message and its row are the same component under the same key.
  function draw(item: Item | PendingMessage): ReactElement {
    if ('place' in item) return <RowView key={item.id} shown={item} />;
    if (item.type === 'row') return <RowView key={item.key} shown={item.row} />;
    return (
      <Fold
        key={item.key}
        rows={item.rows}
        open={unfolded.includes(item.key)}
        onToggle={() => toggle(item.key)}
      />
    );
  }

  return (
    <div className="relative flex min-h-0 flex-1 flex-col">
      <div
        ref={scroller}
        role="region"
        aria-label={label}
        tabIndex={0}
        className="scroller flex-1 md:[scrollbar-gutter:stable_both-edges]"
        onScroll={() => {
          onScroll();
          loadAhead();
        }}
      >
        <p style={{ height: TOP_SPACE }} className="pt-1 text-center text-xs text-muted">
          {hasOlder && 'Loading earlier messages…'}
        </p>
        <Virtualizer
          data={[...items, ...pending]}
          shift={shifting}
          startMargin={TOP_SPACE}
          itemSize={TYPICAL_ROW}
          bufferSize={400}
          onResize={onResize}
          onScrollEnd={onScrollEnd}
        >
          {draw}
        </Virtualizer>
        <div className="column flex h-14 items-start gap-2 pt-1.5">
          <p role="status" className="flex items-center gap-2 text-sm text-muted empty:hidden">
            {activity && <span className="mx-1 size-2 animate-pulse rounded-full bg-muted" />}
            {activity}
          </p>
          {children}
        </div>
      </div>
      <div className="pointer-events-none absolute inset-x-3 bottom-0 h-4 bg-linear-to-t from-page" />
      {!following && (
        <button
          type="button"
          aria-label="Go to the newest row"
          className="button icon absolute bottom-3 left-1/2 -translate-x-1/2 rounded-full shadow-md"
          onClick={follow}
        >
          <ArrowDown />
        </button>
      )}
    </div>
  );
}
