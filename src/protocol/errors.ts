/** Every error a method can answer with, by name, with its JSON-RPC number. */
export const errorNumbers = {
  'malformed-request': -32600,
  'unknown-method': -32601,
  'invalid-params': -32602,
  internal: -32603,
  forbidden: -32001,
  'not-found': -32002,
  conflict: -32003,
  'too-large': -32004,
  'engine-missing': -32005,
  'signed-out': -32006,
  'engine-failed': -32007,
  'usage-limit': -32008,
  storage: -32009,
  offline: -32010,
  quota: -32012,
  untrusted: -32013,
  git: -32014,
  version: -32020,
  'set-up': -32021,
} as const;

export type ErrorCode = keyof typeof errorNumbers;

/** A failure meant for a person: it says what happened, to what, and what to do next. */
export class ReinsError extends Error {
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Gives an unexpected failure a code, and leaves an expected one as it is. */
export function asReinsError(error: unknown, code: ErrorCode = 'internal'): ReinsError {
  return error instanceof ReinsError ? error : new ReinsError(code, messageOf(error));
}
