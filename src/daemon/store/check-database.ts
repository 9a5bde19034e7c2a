/** A program that prints what is wrong with a database, or nothing. See `programs.ts`. */
import { Database } from './database.ts';
import { isDamage } from './storage-error.ts';

function firstFault(path: string): string {
  using db = new Database(path, { readOnly: true });
  const verdict = db.get<{ quick_check: string }>('PRAGMA quick_check(1)')?.quick_check;
  if (verdict !== 'ok') return verdict?.split('\n').at(-1) ?? '';
  // SQLite cannot tell when the last page of a long value has been overwritten.
  const hasRows = db.get("SELECT 1 FROM sqlite_schema WHERE name = 'rows'");
  return hasRows && db.get('SELECT 1 FROM rows WHERE NOT json_valid(head)')
    ? 'a row of a conversation is garbled'
    : '';
}

try {
  process.stdout.write(firstFault(process.argv[2] ?? ''));
} catch (error) {
  const { message, cause } = error as Error & { cause: Error };
  if (isDamage(error)) process.stdout.write(cause.message);
  else {
    process.stderr.write(message);
    process.exitCode = 1;
  }
}
