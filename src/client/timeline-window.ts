import type { Row } from '../protocol/rows.ts';
import type { Change, Page, Step } from '../protocol/timeline.ts';

/** The part of a timeline that a client holds: every row from `from` to the newest. */
export interface TimelineWindow {
  readonly generation: number;
  readonly epoch: number;
  readonly revision: number;
  /** The epoch at which it began. It has seen every settlement since, and none before. */
  readonly firstEpoch: number;
  readonly from: number;
  readonly hasOlder: boolean;
  /** History and overlay in one list, by position. The overlay is the rows still `running`. */
  readonly rows: readonly Row[];
  /** Changed rows above `from`. A page that is already on its way may hold them stale. */
  readonly above: readonly Row[];
}

/** The window after a change, or `gap` if something was missed and the client must ask again. */
export function applyChange(
  window: TimelineWindow | undefined,
  change: Change,
): TimelineWindow | 'gap' {
  const { revision } = change;
  if (change.type === 'reset') return merge(startFrom(change.page, revision), change.overlay);
  if (!window) return 'gap';
  if (change.type === 'catch-up') {
    const { since, epoch, rows, overlay } = change;
    if (since.generation !== window.generation || since.epoch > window.epoch) return 'gap';
    if (revision < window.revision) return window;
    return merge({ ...window, revision, epoch }, [...rows, ...overlay]);
  }
  if (revision <= window.revision) return window;
  if (revision > window.revision + 1) return 'gap';
  const row = rowAfter(window, change, revision);
  if (!row) return 'gap';
  const epoch = change.type === 'settle' ? change.epoch : window.epoch;
  return merge({ ...window, revision, epoch }, [row]);
}

/** Joins an older page to the window if their edges meet. Any other page is dropped. */
export function splice(window: TimelineWindow, page: Page): TimelineWindow {
  const meets = page.generation === window.generation && page.to === window.from;
  if (!meets || page.epoch < window.firstEpoch) return window;
  const widened = { ...window, from: page.from, hasOlder: page.hasOlder, above: [] };
  return merge(widened, [...page.rows, ...window.above]);
}

/** Lets go of the rows before a position. Those that still change are followed all the same. */
export function dropBefore(window: TimelineWindow, from: number): TimelineWindow {
  if (from <= window.from) return window;
  const running = window.rows.filter((row) => row.position < from && row.status === 'running');
  const rows = window.rows.filter((row) => row.position >= from);
  return { ...window, from, hasOlder: true, rows, above: latest(window.above, running) };
}

function startFrom(page: Page, revision: number): TimelineWindow {
  const { generation, epoch, from, hasOlder, rows } = page;
  return { generation, epoch, revision, firstEpoch: epoch, from, hasOlder, rows, above: [] };
}

function rowAfter(window: TimelineWindow, step: Step, revision: number): Row | undefined {
  if (step.type === 'open' || (step.type === 'settle' && !step.streamed)) return step.row;
  const { position } = step.type === 'settle' ? step.row : step;
  const list = position < window.from ? window.above : window.rows;
  const held = list.findLast((row) => row.position === position);
  // A page can be ahead of the changes, and then already holds this one.
  if (!held || held.revision >= revision) return held;
  if (step.type === 'grow') {
    return { ...held, revision, body: { ...held.body, [step.part]: step.length } };
  }
  if (!('text' in held)) return undefined;
  if (step.type === 'text') return { ...held, revision, text: held.text + step.text };
  return 'text' in step.row ? { ...step.row, text: held.text } : undefined;
}

function merge(window: TimelineWindow, incoming: readonly Row[]): TimelineWindow {
  // A row can arrive late, at a position kept for it. No page would bring one before the first.
  const positions = window.hasOlder ? [] : incoming.map((row) => row.position);
  const from = Math.min(window.from, ...positions);
  const shown = incoming.filter((row) => row.position >= from);
  const above = incoming.filter((row) => row.position < from);
  return { ...window, from, rows: latest(window.rows, shown), above: latest(window.above, above) };
}

/** Both lists as one, by position, with the later revision of each row. */
function latest(held: readonly Row[], incoming: readonly Row[]): readonly Row[] {
  if (incoming.length === 0) return held;
  const rows = [...held];
  for (const row of incoming) {
    const index = indexFor(rows, row.position);
    const there = rows[index];
    if (there?.position !== row.position) rows.splice(index, 0, row);
    else if (row.revision > there.revision) rows[index] = row;
  }
  return rows;
}

function indexFor(rows: readonly Row[], position: number): number {
  let [low, high] = [0, rows.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((rows[middle]?.position ?? position) < position) low = middle + 1;
    else high = middle;
  }
  return low;
}
