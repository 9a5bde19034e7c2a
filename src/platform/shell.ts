import { userInfo } from 'node:os';
import { windowsProgram } from './windows-programs.ts';

/** The person's shell, to type into or to run one line. The environment is a login shell's already. */
export function shellCommand(env: NodeJS.ProcessEnv, line?: string): [string, string[]] {
  if (process.platform === 'win32') {
    return [
      windowsProgram('WindowsPowerShell/v1.0/powershell.exe'),
      ['-NoLogo', ...(line ? ['-NonInteractive', '-Command', line] : [])],
    ];
  }
  return [env.SHELL || userInfo().shell || '/bin/sh', line ? ['-c', line] : []];
}
