import { existsSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import type { EngineInfo, EngineStatus } from '../protocol/engines.ts';
import { asReinsError, ReinsError } from '../protocol/errors.ts';
import { Problem } from '../protocol/sessions.ts';
import type { Credentials, RunEvent } from './engine.ts';

/** The program that `variable` names, or else the installed one. */
export function findBinary(
  label: string,
  variable: string,
  installed: () => string | undefined,
): string {
  const named = process.env[variable];
  const path = named || installed();
  if (path && existsSync(path)) return path;
  throw new ReinsError(
    'engine-missing',
    named
      ? `${label} is missing: ${variable} names ${named}, which does not exist.`
      : `${label} is not installed. Install Reins with its optional packages, or set ${variable}.`,
  );
}

export function signedOut({ label, signIn }: EngineInfo, added?: Credentials): ReinsError {
  if (added)
    return new ReinsError(
      'signed-out',
      `This ${label} account is not signed in. Open Settings → Agents.`,
    );
  const advice = `Run \`${signIn.command}\` in a terminal, or give Reins an ${signIn.keyName}.`;
  return new ReinsError('signed-out', `${label} is not signed in. ${advice}`);
}

export function statusAfter(error: unknown): EngineStatus {
  const { code, message } = asReinsError(error);
  if (code === 'engine-missing') return { state: 'missing', message };
  return { state: code === 'signed-out' ? code : 'failed', message };
}

/** A `ReinsError` is for the person to mend. Anything else is a crash, and worth another try. */
export function endedBy(error: unknown): RunEvent {
  const { code, message } = asReinsError(error);
  return { type: 'ended', message, problem: Problem.shape.code.safeParse(code).data };
}

/** What a program last wrote to stderr, as a sentence to add to a message. */
export function lastWords(stderr: string): string {
  const line = stripVTControlCharacters(stderr).trim().split('\n').at(-1);
  return line ? ` It said: ${line.slice(0, 400)}` : '';
}
