import type { Part, Row } from '../protocol/rows.ts';
import type { TimelineRef } from '../protocol/timeline.ts';
import type { Connection } from './connection.ts';

/** One part of a row, piece by piece, from `offset` to its present end. */
export async function* readPart(
  connection: Connection,
  request: TimelineRef & { rowId: string; part: Part },
  offset = 0,
): AsyncGenerator<string> {
  for (let read = offset; ;) {
    const { text, length } = await connection.call('timeline.body', { ...request, offset: read });
    if (text) yield text;
    read += text.length;
    if (read >= length) return;
  }
}

/** The row with every part whole. */
export async function wholeRow(connection: Connection, ref: TimelineRef, row: Row): Promise<Row> {
  const { body = {}, ...whole } = row;
  for (const part of Object.keys(body) as Part[]) {
    const pieces = await Array.fromAsync(readPart(connection, { ...ref, rowId: row.id, part }));
    Object.assign(whole, { [part]: pieces.join('') });
  }
  return whole;
}
