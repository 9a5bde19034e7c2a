import { existsSync } from 'node:fs';
import type { Command, CommanderError } from 'commander';
import { ReinsError } from '../protocol/errors.ts';
import { unguarded } from './text.ts';

const ADVICE: Record<string, string> = {
  'commander.unknownOption': 'If it is text, put -- before it.',
  'commander.excessArguments': 'Put quotes around text or a path with spaces.',
};

/** A mistake in the arguments, with its likely cause and where to read more. */
export function usageError(program: Command, { code, message }: CommanderError): ReinsError {
  const [first] = program.args;
  const command = program.commands.find((known) => known.name() === first);
  if (!command && first && !first.startsWith('-') && !existsSync(first)) {
    return noSuchCommand(first === 'help' ? (program.args[1] ?? first) : first);
  }
  const cause = unguarded(message)
    .replace(/^error: (.)/, (_, letter: string) => letter.toUpperCase())
    .replace(/\.?(\n\((.*)\))?$/, (_, _line, guess?: string) => (guess ? `. ${guess}` : '.'));
  const advice = command && !cause.endsWith('?') && ADVICE[code];
  const help = `See \`reins ${command ? `${command.name()} ` : ''}--help\`.`;
  return new ReinsError('invalid-params', [cause, advice, help].filter(Boolean).join(' '));
}

export function noSuchCommand(typed: string): ReinsError {
  const neither = `"${unguarded(typed)}" is neither a command nor a folder.`;
  return new ReinsError('not-found', `${neither} See \`reins --help\`.`);
}
