/** The daemon's log: one JSON object to a line. It holds no secret and nothing of a conversation. */
import { getRotatingFileSink } from '@logtape/file';
import { configureSync, getLogger, type LogRecord } from '@logtape/logtape';
import { ReinsError } from '../protocol/errors.ts';
import { makePrivateFile } from './private-files.ts';

const ROTATE_AT_BYTES = 2_000_000;
const OLD_FILES_KEPT = 3;

/** Ids, paths and counts. An `error` is reduced to what is safe to write. */
interface Details {
  sessionId?: string;
  error?: unknown;
  [name: string]: unknown;
}

const logger = getLogger('reins');

/** Each `event` is a fixed sentence, and what varies goes in `details`. These never throw. */
export const log = {
  info: (event: string, details: Details = {}): void => logger.info(event, details),
  warn: (event: string, details: Details = {}): void => logger.warn(event, details),
  error: (event: string, details: Details = {}): void => logger.error(event, details),
};

/** For a promise's `catch`. */
export function logFailure(event: string, details: Details = {}): (error: unknown) => void {
  return (error) => log.error(event, { ...details, error });
}

/** With `echo`, warnings and errors also go to standard error. */
export function startLog(path: string, { echo }: { echo: boolean }): void {
  // Without a listener, a failed write to a full disk or a closed pipe would end the process.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
  const file = getRotatingFileSink(makePrivateFile(path), {
    formatter: formatLine,
    bufferSize: 0,
    maxSize: ROTATE_AT_BYTES,
    maxFiles: OLD_FILES_KEPT,
  });
  const stderr = (record: LogRecord): void => {
    if (echo && record.level !== 'info') process.stderr.write(formatLine(record));
  };
  configureSync({
    sinks: { file, stderr },
    loggers: [
      { category: 'reins', sinks: ['file', 'stderr'] },
      // The library catches a failed write and reports it here. There is nowhere left to say so.
      { category: ['logtape', 'meta'], sinks: [] },
    ],
  });
}

function formatLine({ timestamp, level, rawMessage, properties }: LogRecord): string {
  const { error, ...details } = properties;
  const line = { time: new Date(timestamp), level, event: rawMessage, ...details };
  return `${JSON.stringify(error === undefined ? line : { ...line, error: describe(error) })}\n`;
}

function describe(error: unknown): object {
  if (!(error instanceof Error)) return { name: typeof error };
  const { name, message, code, stack = '' } = error as NodeJS.ErrnoException;
  const frames = stack.slice(stack.indexOf(message) + message.length).match(/(?<=^ +at ).+/gm);
  return { name, code, message: hasSafeMessage(error) ? message : undefined, stack: frames };
}

/**
 * A parser's message quotes its input, and an engine's or git's may quote a prompt or a key. The
 * messages of the system, of storage and of JavaScript's own errors name only paths and properties.
 */
function hasSafeMessage(error: NodeJS.ErrnoException): boolean {
  if (error instanceof ReinsError) return error.code === 'storage';
  if (error instanceof TypeError || error instanceof RangeError) return error.code === undefined;
  return error.syscall !== undefined;
}
