import { ArrowDown } from 'lucide-react';
import {
  use,
  useEffectEvent,
  useLayoutEffect,
  useEffect,
  useRef,
  useState,
  type ReactElement,
  type ReactNode,
} from 'react';
import { Virtualizer, type VirtualizerHandle } from 'virtua';
import type { PendingMessage } from '../../client/pending-messages.ts';
import type { SessionView } from '../../client/session-view.ts';
import type { Row } from '../../protocol/rows.ts';
import { Empty } from '../controls/empty.tsx';
import { useFollow } from '../controls/use-follow.ts';
import { useStore } from '../state/use-store.ts';
import { Fold } from './fold.tsx';
import { rowsOf, type Item } from './items.ts';
import { RowView } from './row-view.tsx';
import { Sought } from './sought.ts';
import { useItems } from './use-items.ts';
import { dropFarItems, useLoadAhead } from './use-paging.ts';

const TYPICAL_ROW = 56;
/** The context shown above a row that a search has led to. */
const ABOVE_SOUGHT = 120;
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
  const { view } = props;
  const window = useStore(view.window);
  const excerpt = useStore(view.excerpt);
  const leap = useStore(view.leap);
  const { rows = noRows, hasOlder = false } = excerpt ?? window ?? {};
  // A session opens at its newest row, wherever it was left.
  useEffect(() => () => view.leapToNewest(), [view]);

  if (rows.length === 0 && !props.pending?.length) {
    return <Empty>{window ? (props.activity ?? 'No messages yet.') : 'Loading…'}</Empty>;
  }
  return (
    <Sought value={leap.position}>
      <Rows key={leap.count} {...props} rows={rows} hasOlder={hasOlder} hasNewer={!!excerpt} />
    </Sought>
  );
}

function Rows({
  label,
  view,
  rows,
  hasOlder,
  hasNewer,
  pending = [],
  activity,
  children,
}: Props & { rows: readonly Row[]; hasOlder: boolean; hasNewer: boolean }): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const list = useRef<VirtualizerHandle>(null);
  const sought = use(Sought);
  const { following, follow, unfollow, onScroll, onResize } = useFollow(
    scroller,
    rows.length + pending.length,
    { atFirst: sought === undefined, hasEnd: !hasNewer },
  );
  const { items, shifting, onScrollEnd } = useItems(rows, following);
  const loadAhead = useLoadAhead(view, scroller, items);
  const [start] = useState(() =>
    items.findIndex((item) =>
      rowsOf(item).some(({ position }) => position >= (sought ?? Infinity)),
    ),
  );
  const [unfolded, setUnfolded] = useState(() => (items[start] ? [items[start].key] : []));
  useLayoutEffect(() => {
    if (start >= 0) list.current?.scrollToIndex(start, { offset: -ABOVE_SOUGHT });
  }, [start]);

  const goToNewest = (): void => (hasNewer ? view.leapToNewest() : follow());
  const onSent = useEffectEvent(goToNewest);
  const justSent = pending.findLast(({ place }) => place === 'device')?.id;
  useEffect(() => {
    if (justSent) onSent();
  }, [justSent]);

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
        className="scroller relative flex-1 md:[scrollbar-gutter:stable_both-edges]"
        onScroll={() => {
          onScroll();
          loadAhead();
        }}
      >
        {/* It takes no room: an older row that peeked in there would push the rest once measured. */}
        {hasOlder && (
          <p className="absolute top-1 left-1/2 z-1 -translate-x-1/2 rounded-full border bg-page px-3 py-0.5 text-xs text-muted">
            Loading earlier messages…
          </p>
        )}
        <Virtualizer
          ref={list}
          data={hasNewer ? items : [...items, ...pending]}
          shift={shifting}

          itemSize={TYPICAL_ROW}
          bufferSize={400}
          onResize={onResize}
          onScrollEnd={() => {
            onScrollEnd();
            if (list.current)
              dropFarItems(view, items, list.current.findItemIndex(list.current.scrollOffset));
          }}
        >
          {draw}
        </Virtualizer>
        <div className="column flex h-14 items-start gap-2 pt-1.5">
          <p role="status" className="flex items-center gap-2 text-sm text-muted empty:hidden">
            {activity && !hasNewer && (
              <span className="mx-1 size-2 animate-pulse rounded-full bg-muted" />
            )}
            {hasNewer ? 'Loading later messages…' : activity}
          </p>
          {!hasNewer && children}
        </div>
      </div>
      <div className="pointer-events-none absolute inset-x-3 bottom-0 h-4 bg-linear-to-t from-page" />
      {!following && (
        <button
          type="button"
          aria-label="Go to the newest row"
          className="button icon absolute bottom-3 left-1/2 -translate-x-1/2 rounded-full shadow-md"
          onClick={goToNewest}
        >
          <ArrowDown />
        </button>
      )}
    </div>
  );
}
