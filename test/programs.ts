import { globSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { delimiter, join } from 'node:path';

/** Where an outside program is: on the path, or in one of the other folders. */
export function findProgram(name: string, ...folders: string[]): string | undefined {
  return globSync(
    [...(process.env.PATH ?? '').split(delimiter), ...folders].map((folder) => join(folder, name)),
  )[0];
}

/** A missing program skips a test, except in CI on Linux, where `.ci/run` has installed them all. */
export function requirePrograms(skip: (note: string) => never, found: unknown[], packages: string) {
  if (found.every(Boolean)) return;
  const note = `Programs are missing. Install them: sudo apt-get install ${packages}`;
  if (process.env.CI === 'true' && process.platform === 'linux') throw new Error(note);
  skip(note);
}

export function freePort(): number {
  const probe = createServer().listen(0);
  const { port } = probe.address() as AddressInfo;
  probe.close();
  return port;
}
