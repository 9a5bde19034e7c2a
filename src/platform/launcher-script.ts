import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { join as shellLine, quote } from 'shlex';

/** This very Reins, by full paths: whatever starts it from an icon has hardly any `PATH`. */
export const reinsCommand = (...args: string[]): [string, ...string[]] => [
  process.execPath,
  join(import.meta.dirname, '..', 'bin', 'reins.js'),
  ...args,
];

export const launcherPath = (folder: string, name: string): string =>
  join(folder, process.platform === 'win32' ? `${name}.cmd` : name);

/** Writes a script that runs a `reins` command for this home. */
export function writeLauncher(path: string, reinsHome: string, args: string[]): void {
  const script = process.platform === 'win32' ? batchScript : shellScript;
  writeFileSync(path, script(reinsHome, reinsCommand(...args)), { mode: 0o755 });
}

function shellScript(reinsHome: string, command: string[]): string {
  return `#!/bin/sh\nexport REINS_HOME=${quote(reinsHome)}\nexec ${shellLine(command)}\n`;
}

function batchScript(reinsHome: string, command: string[]): string {
  const lines = [
    '@echo off',
    'chcp 65001 >nul',
    `set "REINS_HOME=${reinsHome}"`,
    command.map((word) => `"${word}"`).join(' '),
    '',
  ];
  return lines.join('\r\n').replaceAll('%', '%%');
}
