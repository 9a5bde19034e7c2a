/** Text as people type it in a shell, or pipe it in. */
import type { Command } from 'commander';
import { ReinsError } from '../protocol/errors.ts';
import { limits } from '../protocol/limits.ts';
import { output } from './output.ts';

/** No real argument can hold a NUL. */
const GUARD = '\0';
/** A space before any `=`, as in "- fix this" or "--force is wrong". No option has one. */
const DASHED_TEXT = /^-[^=]*\s/;
const MOST_BYTES = limits.messageCharacters * 4;

/** Runs the command in `args`, without taking text that starts with a dash for an option. */
export async function parseKeepingText(program: Command, args: string[]): Promise<void> {
  program.hook('preAction', (_, command) => {
    command.processedArgs = command.processedArgs.map(unguarded);
    for (const [name, value] of Object.entries(command.opts())) {
      command.setOptionValue(name, unguarded(value));
    }
  });
  const guarded = args.map((arg) => (DASHED_TEXT.test(arg) ? GUARD + arg : arg));
  await program.parseAsync(guarded, { from: 'user' });
}

export function unguarded<T>(value: T): T {
  if (Array.isArray(value)) return value.map<unknown>(unguarded) as T;
  return typeof value === 'string' ? (value.replaceAll(GUARD, '') as T) : value;
}

/** The argument itself, or for `-` all of standard input, less its byte order mark. */
export async function textOf(argument: string): Promise<string> {
  if (argument !== '-') return argument;
  if (process.stdin.isTTY) output.note('Type the text, then press Ctrl+D on a new line.');
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > MOST_BYTES) throw tooLong();
  }
  return decode(Buffer.concat(chunks));
}

export async function messageTextOf(argument: string): Promise<string> {
  const text = await textOf(argument);
  if (text.length > limits.messageCharacters) throw tooLong();
  return text;
}

function decode(bytes: Buffer): string {
  // Windows PowerShell writes its files in UTF-16.
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)] ?? 'utf-8';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new ReinsError(
      'invalid-params',
      'Standard input is not UTF-8 text. Convert it with iconv, or attach an image with --image.',
    );
  }
}

function tooLong(): ReinsError {
  const most = `${limits.messageCharacters} characters at most`;
  return new ReinsError('too-large', `The text is too long: a message can hold ${most}.`);
}
