// Builds of Reins that are still to come: today's sources with a small change, really built.
import {
  appendFileSync,
  cpSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { version as today } from '../../package.json';
import { run } from './released-build.ts';

const ROOT = join(import.meta.dirname, '../..');
const SOURCES = [
  'bin',
  'scripts',
  'src',
  'package.json',
  'package-lock.json',
  'tsconfig.json',
  'tsdown.config.ts',
  'vite.config.ts',
];

export interface LaterBuild {
  version: string;
  bin: string;
  /** Its page, and no other build's, has an element that this selects. */
  mark: string;
}

/** Gives a fixture that lasts for a test file. */
export function laterBuild(version = today) {
  return async ({}, use: (build: LaterBuild) => Promise<void>) => {
    const folder = realpathSync(mkdtempSync(join(tmpdir(), 'reins-later-')));
    try {
      for (const name of SOURCES) cpSync(join(ROOT, name), join(folder, name), { recursive: true });
      symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'), 'junction');
      const manifest = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
      writeFileSync(join(folder, 'package.json'), JSON.stringify({ ...manifest, version }));
      appendFileSync(join(folder, 'src/ui/main.tsx'), "document.body.dataset.later = '';\n");
      await run(process.execPath, ['scripts/run.js', 'build'], folder);
      await use({ version, bin: join(folder, 'bin/reins.js'), mark: 'body[data-later]' });
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  };
}
