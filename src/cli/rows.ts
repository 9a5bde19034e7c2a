import { wholeRow } from '../client/bodies.ts';
import { readBack } from '../client/pages.ts';
import { until } from '../client/store.ts';
import type { Row } from '../protocol/rows.ts';
import type { TimelineRef } from '../protocol/timeline.ts';
import { daemon } from './connect.ts';
import { describeRow } from './describe.ts';
import { output, plain } from './output.ts';
import { watching } from './watch.ts';

export interface RowOptions {
  last: number;
  all?: boolean;
  full?: boolean;
  follow?: boolean;
}

const isSettled = (row: Row): boolean => row.status !== 'running';
const isSaid = (row?: Row): boolean => row?.kind === 'assistant' || row?.kind === 'notice';

export async function printRows(ref: TimelineRef, options: RowOptions): Promise<void> {
  let isFirst = true;
  async function print(rows: readonly Row[]): Promise<void> {
    for (const head of rows) {
      const row = await (options.full ? wholeRow(daemon(), ref, head) : uncut(ref, head));
      const gap = row.kind === 'user' && !isFirst ? '\n' : '';
      output.print(row, output.json ? undefined : gap + describeRow(row));
      isFirst = false;
    }
  }

  const count = options.all ? Infinity : options.last;
  const { rows, from, hasOlder } = await readBack(daemon(), ref, (_, held) => held >= count);
  const shown = rows.slice(Math.max(0, rows.length - count));
  if (!options.follow) {
    if (rows.length === 0) output.note('This session has no rows yet.');
    else if (hasOlder || shown.length < rows.length) output.note('For earlier rows, add --all.');
    return print(shown);
  }

  // Each row is printed once, when it has settled.
  const past = new Set(rows.filter(isSettled).map(({ id }) => id));
  const start = hasOlder ? from : -Infinity;
  await print(shown.filter(isSettled));
  await watching(ref, async (view) => {
    for (;;) {
      const news = await until(view.window, (window) => {
        if (!window) return undefined;
        // After a reset, the rows in between come first.
        if (window.hasOlder && window.from > start) return 'gap';
        const fresh = window.rows.filter(
          (row) => row.position >= start && isSettled(row) && !past.has(row.id),
        );
        return fresh.length > 0 && fresh;
      });
      if (news === 'gap') await view.loadOlder();
      else await print(news.filter(({ id }) => past.add(id)));
    }
  });
}

/** Prints the last thing said about a message, before any later message got a turn of its own. */
export async function printAnswer(ref: TimelineRef, operationId: string): Promise<void> {
  const isAsked = ({ id }: Row): boolean => id === operationId;
  const { rows } = await readBack(daemon(), ref, (page) => page.some(isAsked));
  const since = rows.slice(rows.findIndex(isAsked) + 1);
  const end = since.findIndex((row, index) => row.kind === 'user' && isSaid(since[index - 1]));
  const head = since.slice(0, end < 0 ? undefined : end).findLast(isSaid);
  const answer = head && (await uncut(ref, head));
  if (answer && 'text' in answer) console.log(plain(answer.text));
}

/** A message or a command that is cut short would pass for the whole. */
async function uncut(ref: TimelineRef, head: Row): Promise<Row> {
  const { text, command, ...bulk } = head.body ?? {};
  if (!text && !command) return head;
  const row = await wholeRow(daemon(), ref, { ...head, body: text ? { text } : { command } });
  return Object.keys(bulk).length > 0 ? { ...row, body: bulk } : row;
}
