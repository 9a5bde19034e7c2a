import { join } from 'node:path';

/** By full path, because Windows looks for a bare name in the current folder first. */
export function windowsProgram(name: string): string {
  return join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', name);
}
