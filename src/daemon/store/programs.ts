import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { ReinsError } from '../../protocol/errors.ts';

/**
 * Reads a whole database and describes the first fault in it, if there is one. That can take
 * seconds, so another process does it.
 */
export function findDamage(path: string): Promise<string | undefined> {
  const program = join(import.meta.dirname, 'check-database.js');
  return new Promise((resolve, reject) => {
    execFile(process.execPath, [program, path], { windowsHide: true }, (error, stdout, stderr) => {
      if (error) reject(new ReinsError('storage', stderr || `${path} could not be checked.`));
      else resolve(stdout || undefined);
    });
  });
}
