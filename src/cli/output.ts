import { stripVTControlCharacters, styleText } from 'node:util';
import { asReinsError } from '../protocol/errors.ts';

// Read before the arguments are parsed, so that a mistake in them is reported in the same form.
const options = process.argv.slice(
  2,
  process.argv.includes('--') ? process.argv.indexOf('--') : undefined,
);
const json = options.includes('--json');

// As in `reins rows --all | head`.
process.stdout.on('error', () => process.exit());

export const output = {
  json,

  /** One result: the value with `--json`, and otherwise the text, if there is any. */
  print(value: unknown, text?: string): void {
    const line = json ? JSON.stringify(value) : text;
    if (line !== undefined) console.log(line);
  },

  /** For a person only. It goes to stderr, so that what is captured stays clean. */
  note(text: string): void {
    if (!json) console.error(text);
  },

  /** For a person, but worth a line in a script's log too. */
  warn(text: string): void {
    console.error(`reins: ${plain(text)}`);
  },

  /** One result for each item, in aligned columns. */
  table<T>(items: readonly T[], cells: (item: T) => string[], whenEmpty: string): void {
    if (items.length === 0) this.note(whenEmpty);
    const rows = items.map((item) => cells(item).map((cell) => plain(cell).replaceAll('\n', ' ')));
    const widths = rows.reduce<number[]>(
      (most, row) => row.map((cell, i) => Math.max(cell.length, most[i] ?? 0)),
      [],
    );
    for (const [index, row] of rows.entries()) {
      this.print(
        items[index],
        row
          .map((cell, i) => cell.padEnd(widths[i] ?? 0))
          .join('  ')
          .trimEnd(),
      );
    }
  },

  fail(error: unknown): void {
    const { code, message } = asReinsError(error);
    if (json) console.log(JSON.stringify({ error: { code, message } }));
    else console.error(`reins: ${plain(message)}`);
    process.exitCode = 1;
  },
};

/** Text from an agent must not steer the terminal, nor hide a part of itself. */
export function plain(text: string): string {
  return revealed(stripVTControlCharacters(text).replaceAll(/\r\n?/g, '\n'));
}

export function revealed(text: string): string {
  return text.replaceAll(/[[\p{Cc}\p{Bidi_Control}\u200b\u2060\ufeff]--[\n\t]]/gv, (hidden) => {
    return `\\u{${hidden.codePointAt(0)?.toString(16)}}`;
  });
}

export const dim = (text: string): string => styleText('dim', text);
export const bold = (text: string): string => styleText('bold', text);
export const shortId = (id: string): string => id.slice(0, 8);
