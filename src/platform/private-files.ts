import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import {
  chmodSync,
  closeSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { userInfo } from 'node:os';
import { dirname } from 'node:path';
import { windowsProgram } from './windows-programs.ts';

/** Makes a folder, or tightens an existing one, so that only its owner can enter it. */
export function makePrivateFolder(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  if (process.platform === 'win32') restrictAccessList(path);
  else chmodSync(path, 0o700);
}

/** For a file that a library writes. SQLite gives its journals the same permissions. */
export function makePrivateFile(path: string): string {
  // Closing a file would end the locks that this process holds on it, so one that exists is left.
  if (!existsSync(path)) writeFileSync(path, '', { flag: 'a', mode: 0o600 });
  return path;
}

/**
 * Replaces a file whole and durably. On Windows it inherits its folder's access list, so keep it
 * in a private folder.
 */
export function writePrivateFile(path: string, text: string | Uint8Array): void {
  const draft = `${path}.${randomUUID()}.tmp`;
  try {
    writeFileSync(draft, text, { flag: 'wx', mode: 0o600, flush: true });
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
  flushFolder(dirname(path));
}

/** A rename survives a power cut only once its folder is flushed. */
export function flushFolder(path: string): void {
  if (process.platform === 'win32') return;
  const folder = openSync(path, 'r');
  try {
    fsyncSync(folder);
  } finally {
    closeSync(folder);
  }
}

function restrictAccessList(folder: string): void {
  const account = [process.env.USERDOMAIN, userInfo().username].filter(Boolean).join('\\');
  // Everyone, Authenticated Users and Users, by id because their names are translated.
  const others = ['*S-1-1-0', '*S-1-5-11', '*S-1-5-32-545'];
  execFileSync(
    windowsProgram('icacls.exe'),
    [folder, '/inheritance:r', '/grant:r', `${account}:(OI)(CI)F`, '/remove:g', ...others],
    { stdio: 'pipe', windowsHide: true },
  );
}
