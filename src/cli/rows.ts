import { wholeRow } from '../client/bodies.ts';
import { until } from '../client/store.ts';
import type { Row } from '../protocol/rows.ts';
import type { TimelineRef } from '../protocol/timeline.ts';
import { daemon } from './connect.ts';
import { describeRow } from './describe.ts';
import { output } from './output.ts';
import { watching } from './watch.ts';

export interface RowOptions {
  last: number;
  all?: boolean;
  full?: boolean;
  follow?: boolean;
}

export async function printRows(ref: TimelineRef, options: RowOptions): Promise<void> {
  async function print(rows: readonly Row[]): Promise<void> {
    for (const head of rows) {
      // A message or a command that is cut short would pass for the whole.
      const isCut = head.body?.text !== undefined || head.body?.command !== undefined;
      const row = options.full || isCut ? await wholeRow(daemon(), ref, head) : head;
      output.print(row, output.json ? undefined : describeRow(row));
    }
  }

  const rows = await newestRows(ref, options.all ? Infinity : options.last);
  if (!options.follow) return print(rows.shown);

  // Each row is printed once, when it has settled.
  const settled = (row: Row): boolean => row.status !== 'running';
  const printed = new Set(rows.shown.filter(settled).map(({ id }) => id));
  await print(rows.shown.filter(settled));
  await watching(ref, async (view) => {
    for (;;) {
      const news = await until(view.window, (window) => {
        if (!window) return undefined;
        // After a reset, the rows in between come first.
        if (window.hasOlder && window.from > rows.from) return 'gap';
        const fresh = window.rows.filter(
          (row) => row.position >= rows.from && settled(row) && !printed.has(row.id),
        );
        return fresh.length > 0 && fresh;
      });
      if (news === 'gap') await view.loadOlder();
      else await print(news.filter(({ id }) => printed.add(id)));
    }
  });
}

async function newestRows(
  ref: TimelineRef,
  count: number,
): Promise<{ shown: Row[]; from: number }> {
  const newest = await daemon().call('timeline.page', ref);
  const pages = [newest];
  for (let [page, held] = [newest, newest.rows.length]; page.hasOlder && held < count;) {
    page = await daemon().call('timeline.page', { ...ref, before: page.from });
    if (page.generation !== newest.generation) return newestRows(ref, count);
    pages.push(page);
    held += page.rows.length;
  }
  const shown =
    count === 0
      ? []
      : pages
          .toReversed()
          .flatMap((page) => page.rows)
          .slice(-count);
  return { shown, from: shown[0]?.position ?? newest.to };
}
