/** Says which build is being made. The bundlers write it into the program and the app. */
import { createHash } from 'node:crypto';
import { globSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import manifest from '../package.json' with { type: 'json' };
import type { Build } from '../src/protocol/builds.ts';

const ROOT = join(import.meta.dirname, '..');
const MANIFESTS = ['package.json', 'package-lock.json'];

export function buildStamp(): Build {
  return {
    version: manifest.version,
    builtAt: Date.now(),
    programId: digestOf(['src/**']),
    appId: digestOf(['src/{ui,client,channel,protocol}/**']),
  };
}

/** The same sources give the same digest, wherever and whenever they are built. */
function digestOf(patterns: string[]): string {
  const paths = globSync([...patterns, ...MANIFESTS], { cwd: ROOT, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => relative(ROOT, join(parentPath, name)).replaceAll('\\', '/'));
  const digest = createHash('sha256');
  for (const path of paths.toSorted())
    digest.update(`${path}\0`).update(readFileSync(join(ROOT, path)));
  return digest.digest('hex').slice(0, 12);
}
