import { hash, randomBytes } from 'node:crypto';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { writePrivateFile } from '../platform/private-files.ts';
import type { Build } from '../protocol/builds.ts';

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

export function writeAddress(home: string, address: Address): void {
  writePrivateFile(addressFile(home), JSON.stringify(address));
}

export function removeAddress(home: string): void {
  rmSync(addressFile(home), { force: true });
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
