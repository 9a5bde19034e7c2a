/** An excerpt is a run of pages that lies apart from the window, for reading far back. */
import type { Page } from '../protocol/timeline.ts';
import { splice, type TimelineWindow } from './timeline-window.ts';

/** Two pages as one, if their edges meet. It is only as fresh as the older reading. */
export function join(older: Page, newer: Page): Page | undefined {
  if (older.generation !== newer.generation || older.to !== newer.from) return undefined;
  const [epoch, rows] = [Math.min(older.epoch, newer.epoch), [...older.rows, ...newer.rows]];
  return { ...older, epoch, to: newer.to, hasNewer: newer.hasNewer, rows };
}

export function narrow(page: Page, from: number, to: number): Page {
  return {
    ...page,
    from: Math.max(from, page.from),
    to: Math.min(to, page.to),
    hasOlder: page.hasOlder || from > page.from,
    hasNewer: page.hasNewer || to < page.to,
    rows: page.rows.filter(({ position }) => position >= from && position < to),
  };
}

/** The window's rows in a range. */
export function excerptOf(window: TimelineWindow, from: number, to: number): Page {
  const { generation, epoch, hasOlder, rows } = window;
  const whole = { generation, epoch, from: window.from, to: Infinity, hasOlder, hasNewer: false };
  return narrow({ ...whole, rows: [...rows] }, from, to);
}

/** The window with the excerpt in it, once the excerpt reaches that far. */
export function rejoin(window: TimelineWindow, excerpt: Page): TimelineWindow | undefined {
  if (excerpt.generation !== window.generation || excerpt.from >= window.from) return window;
  if (excerpt.to < window.from && excerpt.hasNewer) return undefined;
  return splice(window, narrow(excerpt, excerpt.from, window.from));
}
