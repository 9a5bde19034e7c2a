import { stripVTControlCharacters } from 'node:util';
import { senderOf } from '../../protocol/agent-messages.ts';
import type { Row } from '../../protocol/rows.ts';
import type { Database } from '../store/database.ts';
import { PIECE_LENGTH } from '../timeline/body-store.ts';
import { partsOf } from '../timeline/heads.ts';

/** As long as a query can be, so that no word is cut in two by the end of a piece. */
const OVERLAP = 1000;

export interface StoredRow {
  row: number;
  head: string;
}

/**
 * What a search sees of a row: its first passage holds the head and the start of each body, and
 * each later one a further piece of the bodies. Empty past the last.
 */
export function passageOf(db: Database, row: number, head: Row, passage: number): string {
  const pieces = head.body
    ? db.all<{ text: string }>(
        `SELECT text || coalesce((SELECT substr(text, 1, ${OVERLAP}) FROM bodies
           WHERE row = this.row AND part = this.part AND start > this.start ORDER BY start LIMIT 1), '') AS text
         FROM bodies this WHERE row = ?1 AND start > ?2 - ${PIECE_LENGTH / 2} AND start <= ?2`,
        row,
        passage * PIECE_LENGTH,
      )
    : [];
  const texts = [...(passage === 0 ? headTexts(head) : []), ...pieces.map(({ text }) => text)];
  return stripVTControlCharacters(texts.filter(Boolean).join('\n'))
    .replaceAll('\0', ' ')
    .normalize();
}

export function passageCount(head: Row): number {
  return Math.floor(Math.max(0, ...Object.values(head.body ?? {})) / PIECE_LENGTH) + 1;
}

function headTexts(head: Row): (string | undefined)[] {
  const { text, command } = partsOf(head);
  // A part that is cut short in the head is whole in the body.
  const parts = [head.body?.text ? '' : text, head.body?.command ? '' : command];
  switch (head.kind) {
    case 'edit':
      return head.files.flatMap(({ path, movedTo }) => [path, movedTo]);
    case 'tool':
      return [`${head.name} ${head.argument}`];
    case 'checklist':
      return head.items.map((item) => item.text);
    case 'question':
      return [
        ...head.questions.flatMap((asked) => [
          asked.text,
          ...asked.options.map(({ label }) => label),
        ]),
        ...(head.answers ?? []).flat(),
      ];
    case 'user':
      return [head.body?.text ? '' : senderOf(head.text).text];
    case 'subagent':
      return [head.title];
    default:
      return parts;
  }
}
