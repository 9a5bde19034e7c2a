import { readFileSync, rmSync } from 'node:fs';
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
  secret: string;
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
