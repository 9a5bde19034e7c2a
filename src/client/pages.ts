import type { Row } from '../protocol/rows.ts';
import type { TimelineRef } from '../protocol/timeline.ts';
import type { Connection } from './connection.ts';

/** Reads pages from the newest back, until there are enough or no more. */
export async function readBack(
  connection: Connection,
  ref: TimelineRef,
  isEnough: (page: Row[], held: number) => boolean,
): Promise<{ rows: Row[]; from: number; hasOlder: boolean }> {
  let page = await connection.call('timeline.page', ref);
  const { generation } = page;
  const pages = [page.rows];
  for (let held = page.rows.length; page.hasOlder && !isEnough(page.rows, held);) {
    page = await connection.call('timeline.page', { ...ref, before: page.from });
    if (page.generation !== generation) return readBack(connection, ref, isEnough);
    pages.push(page.rows);
    held += page.rows.length;
  }
  return { rows: pages.toReversed().flat(), from: page.from, hasOlder: page.hasOlder };
}
