import { messageOf, ReinsError } from '../../protocol/errors.ts';

type Cause = 'damaged' | 'full' | 'not-writable' | 'locked' | 'disk' | 'other';

/** By SQLite's primary result code. */
const SQLITE_CAUSES: Record<number, Cause> = {
  3: 'not-writable',
  5: 'locked',
  8: 'not-writable',
  10: 'disk',
  11: 'damaged',
  13: 'full',
  14: 'not-writable',
  26: 'damaged',
};

const SYSTEM_CAUSES: Record<string, Cause> = {
  EACCES: 'not-writable',
  EDQUOT: 'full',
  EIO: 'disk',
  ENOSPC: 'full',
  EPERM: 'not-writable',
  EROFS: 'not-writable',
};

const ADVICE: Record<Cause, string> = {
  damaged: 'The file is damaged. Run `reins repair`.',
  full: 'The disk is full. Free some room, then try again.',
  'not-writable': 'Check that you may write to the file and its folder.',
  locked: 'Another program has it locked. Close that program, then try again.',
  disk: 'Check that the disk has room and is working.',
  other: 'Run `reins doctor`.',
};

/** A failure to read or write one of Reins's own files. Its message names the cause and the remedy. */
export class StorageError extends ReinsError {
  readonly reason: Cause;

  constructor(path: string, error: unknown, reason = causeOf(error)) {
    super('storage', `Reins could not use ${path}: ${messageOf(error)}. ${ADVICE[reason]}`);
    this.reason = reason;
    this.cause = error;
  }
}

export function isDamage(error: unknown): boolean {
  return error instanceof StorageError && error.reason === 'damaged';
}

function causeOf(error: unknown): Cause {
  const { errcode = 0, code = '' } = error as { errcode?: number; code?: string };
  // The higher bytes of a result code only add detail.
  return SQLITE_CAUSES[errcode & 0xff] ?? SYSTEM_CAUSES[code] ?? 'other';
}
