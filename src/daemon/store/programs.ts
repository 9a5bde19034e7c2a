/** Work on a whole database can take seconds, so small programs do it, outside the daemon. */
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { ReinsError } from '../../protocol/errors.ts';

/** Reads a whole database and describes the first fault in it, if there is one. */
export async function findDamage(path: string): Promise<string | undefined> {
  return (await runProgram('check-database', [path])) || undefined;
}

/** A deleted session is gone for good, so no backup keeps it, and no repair brings it back. */
export async function forgetInBackups(home: string, sessionId: string): Promise<void> {
  await runProgram('forget-in-backups', [home, sessionId]);
}

function runProgram(name: string, args: string[]): Promise<string> {
  const program = join(import.meta.dirname, `${name}.js`);
  return new Promise((resolve, reject) => {
    execFile(
      process.execPath,
      [program, ...args],
      { windowsHide: true },
      (error, stdout, stderr) => {
        if (error) reject(new ReinsError('storage', stderr.trim() || error.message));
        else resolve(stdout);
      },
    );
  });
}
