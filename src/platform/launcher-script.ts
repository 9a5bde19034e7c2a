import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { join as shellLine, quote } from 'shlex';

/** This very Reins, by full paths: whatever starts it from an icon has hardly any `PATH`. */
export const reinsCommand = (...args: string[]): [string, ...string[]] => [
  process.execPath,
  join(import.meta.dirname, '..', 'bin', 'reins.js'),
  ...args,
];

/** A script in a folder, that runs a `reins` command for this home. Gives its path. */
export function writeLauncher(
  reinsHome: string,
  name: string,
  args: string[],
  folder = reinsHome,
): string {
  const command = reinsCommand(...args);
  if (process.platform === 'win32') {
    const lines = [
      '@echo off',
      'chcp 65001 >nul',
      `set "REINS_HOME=${reinsHome}"`,
      command.map((word) => `"${word}"`).join(' '),
      '',
    ];
    writeFileSync(join(folder, `${name}.cmd`), lines.join('\r\n').replaceAll('%', '%%'));
    return join(folder, `${name}.cmd`);
  }
  writeFileSync(
    join(folder, name),
    `#!/bin/sh\nexport REINS_HOME=${quote(reinsHome)}\nexec ${shellLine(command)}\n`,
    { mode: 0o755 },
  );
  return join(folder, name);
}
