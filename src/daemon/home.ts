import { hash, randomBytes } from 'node:crypto';
import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { writePrivateFile } from '../platform/private-files.ts';
import type { Build } from '../protocol/builds.ts';

const CHECK_ADDRESS_MS = 500;

/** How the command line reaches the daemon. A clean exit removes it, and a crash does not. */
export interface Address {
  pid: number;
  port: number;
  version: string;
  /** Reins 0.1.0 leaves this out. */
  build?: Build;
  /** Only where Codex's sandbox hides the whole home. */
  secret?: string;
}

export function reinsHome(): string {
  return resolve(process.env.REINS_HOME || join(homedir(), '.reins'));
}

const addressFile = (home: string): string => join(home, 'daemon.json');

export function readAddress(home: string): Address | undefined {
  try {
    return JSON.parse(readFileSync(addressFile(home), 'utf8')) as Address;
  } catch {
    return undefined;
  }
}

function writeAddress(home: string, address: Address): void {
  writePrivateFile(addressFile(home), JSON.stringify(address));
}

/** Writes the address, and writes it again whenever it is deleted. Without it nobody can connect. */
export function keepAddress(home: string, address: Address, isOwnHome: () => boolean): Disposable {
  writeAddress(home, address);
  return setInterval(() => {
    try {
      if (readAddress(home)?.pid !== address.pid && isOwnHome()) writeAddress(home, address);
    } catch {
      // The disk may be full, so the next check tries again.
    }
  }, CHECK_ADDRESS_MS).unref();
}

export function removeAddress(home: string): void {
  rmSync(addressFile(home), { force: true });
}

const preparingFile = (home: string): string => join(home, 'preparing');

/**
 * Tells waiting commands that the databases are being opened, upgraded or repaired, which can take
 * minutes. The caller must hold the home's lock, and so also clears a mark that a crash has left.
 */
export function markPreparing(home: string): Disposable {
  writeFileSync(preparingFile(home), '', { mode: 0o600 });
  return { [Symbol.dispose]: () => rmSync(preparingFile(home), { force: true }) };
}

/** When the home was marked, in epoch milliseconds. */
export function preparingSince(home: string): number | undefined {
  return statSync(preparingFile(home), { throwIfNoEntry: false })?.mtimeMs;
}

export const signInFolder = (home: string): string => join(home, 'sign-in');

export const signInFile = (home: string, secret: string): string =>
  join(signInFolder(home), hash('sha256', secret));

/**
 * A secret for one connection. Where the address holds none, a program makes one up, and vouches for
 * it with a file in the home. A sandbox cannot write that file, and its name gives nothing away.
 */
export function secretFor(home: string, address: Address): string {
  if (address.secret) return address.secret;
  const secret = randomBytes(32).toString('base64url');
  mkdirSync(signInFolder(home), { recursive: true, mode: 0o700 });
  writeFileSync(signInFile(home, secret), '', { mode: 0o600 });
  return secret;
}
