// Makes a transcript fit for the repository: small, and with nothing of the recording computer.
import { release } from 'node:os';
import { join } from 'node:path';

const CHECKOUT = join(import.meta.dirname, '../../..');
/** Longer texts are the engines' own instructions to the model. */
const LONGEST_TEXT = 600;
const KEPT_WHOLE = /^<(task-notification|local-command-stdout)>/;
/** Copies of requests and settings. They are most of a file, and no other line refers to them. */
const BULK = /^(api-request.*|world_state)$/;

export function asFixture(transcript: string, home: string): string {
  const anonymous = transcript
    .replaceAll(home, '/home/person')
    .replaceAll(home.replaceAll(/[^a-z\d]/gi, '-'), '-home-person')
    .replaceAll(CHECKOUT, '/opt/reins')
    .replaceAll(release(), '6.0.0');
  return anonymous
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line))
    .filter(({ type }) => !BULK.test(type))
    .map((line) => `${JSON.stringify(line, shortened)}\n`)
    .join('');
}

function shortened(key: string, value: unknown) {
  const isLong = typeof value === 'string' && value.length > LONGEST_TEXT;
  if (isLong && !KEPT_WHOLE.test(value)) return `${value.slice(0, 60)}…`;
  if (key === 'tools' && Array.isArray(value)) return [];
  return value;
}
