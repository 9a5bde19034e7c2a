// Builds of Reins that are still to come: today's sources with a small change, really built.
import {
  appendFileSync,
  cpSync,
  globSync,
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

type Use = (build: LaterBuild) => Promise<void>;

/** A fixture: today's version number, built from changed sources. */
export function rebuild({}, use: Use) {
  return inCopyOf(ROOT, SOURCES, async (folder) => {
    appendFileSync(join(folder, 'src/ui/main.tsx'), "document.body.dataset.later = '';\n");
    await run(process.execPath, ['scripts/run.js', 'build'], folder);
    await use({ version: today, bin: join(folder, 'bin/reins.js'), mark: 'body[data-later]' });
  });
}

/** A fixture: that build with another version in its stamp, which spares building twice. */
export function raiseVersion({ rebuilt }: { rebuilt: LaterBuild }, use: Use) {
  const version = '99.0.0';
  return inCopyOf(join(rebuilt.bin, '../..'), ['bin', 'dist', 'package.json'], async (folder) => {
    const stamped = new RegExp(`${today}(?=["\`],\\s*"?builtAt)`, 'g');
    for (const name of globSync('dist/**/*.{js,json}', { cwd: folder })) {
      const path = join(folder, name);
      const text = readFileSync(path, 'utf8');
      if (!text.match(stamped)) continue;
      writeFileSync(path, text.replaceAll(stamped, version));
      for (const compressed of ['br', 'gz']) rmSync(`${path}.${compressed}`, { force: true });
    }
    await use({ ...rebuilt, version, bin: join(folder, 'bin/reins.js') });
  });
}

async function inCopyOf(from: string, names: string[], work: (folder: string) => Promise<void>) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'reins-later-')));
  try {
    for (const name of names) cpSync(join(from, name), join(folder, name), { recursive: true });
    symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'), 'junction');
    await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
