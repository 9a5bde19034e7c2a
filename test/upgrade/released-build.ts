// Builds the released Reins from git history, once, so that tests can start from data that it made.
import { execFile } from 'node:child_process';
import {
  existsSync,
  linkSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  cpSync,
  realpathSync,
  renameSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { inherited } from '../../scripted/environment.ts';

export const RELEASE = { commit: 'a0727c3', version: '0.1.0' };

const ROOT = join(import.meta.dirname, '../..');
const CACHE = join(ROOT, 'node_modules/.cache');

/** What the build tools need, and what npm needs to reach its registry. */
const env = inherited([
  'PATH',
  'SystemRoot',
  'HTTPS_PROXY',
  'NODE_EXTRA_CA_CERTS',
  ...Object.keys(process.env).filter((name) =>
    /^npm_(config_(?!local_prefix)|execpath)/i.test(name),
  ),
]);

export const run = (program: string, args: string[], cwd: string) =>
  promisify(execFile)(program, args, { cwd, env });
const git = (...args: string[]) => run('git', ['-c', 'safe.directory=*', ...args], ROOT);

/** The path of the released `reins`, or nothing if this clone lacks the release's commit. */
export async function buildRelease(): Promise<string | undefined> {
  const folder = join(CACHE, `reins-${RELEASE.commit}`);
  const bin = join(folder, 'bin/reins.js');
  if (existsSync(bin)) return bin;
  if (!(await hasCommit())) return undefined;

  // Two test files may build at the same time, so each works apart and the first to finish wins.
  mkdirSync(CACHE, { recursive: true });
  const staging = mkdtempSync(`${folder}-`);
  try {
    await extractSources(staging);
    await installPackages(staging);
    await bundle(staging);
    renameSync(staging, folder);
  } catch (error) {
    rmSync(staging, { recursive: true, force: true });
    if (!existsSync(bin)) throw error;
  }
  return bin;
}

function hasCommit(): Promise<boolean> {
  return git('cat-file', '-e', `${RELEASE.commit}^{commit}`).then(
    () => true,
    () => false,
  );
}

async function extractSources(folder: string): Promise<void> {
  const archive = join(folder, 'sources.tar');
  await git('archive', '--output', archive, RELEASE.commit);
  await run('tar', ['-xf', 'sources.tar'], folder);
  rmSync(archive);
}

/**
 * The release gets the packages of its own lock file. Those that this checkout has at the same
 * version are shared as hard links, and the release's own set-up fetches the rest.
 */
async function installPackages(folder: string): Promise<void> {
  const lock = JSON.parse(readFileSync(join(folder, 'package-lock.json'), 'utf8'));
  for (const [path, { version }] of Object.entries<{ version: string }>(lock.packages)) {
    if (path !== '' && installedVersion(path) === version)
      linkFiles(join(ROOT, path), join(folder, path));
  }
  await run(process.execPath, ['scripts/run.js', 'install'], folder);
}

function installedVersion(path: string): string | undefined {
  const manifest = join(ROOT, path, 'package.json');
  if (!existsSync(manifest)) return undefined;
  return JSON.parse(readFileSync(manifest, 'utf8')).version.replace(/^v/, '');
}

/** Leaves out the packages inside a package, which have their own entries in the lock file. */
function linkFiles(from: string, to: string): void {
  mkdirSync(to, { recursive: true });
  for (const entry of readdirSync(from, { withFileTypes: true })) {
    if (entry.name === 'node_modules') continue;
    const link = entry.isDirectory() ? linkFiles : linkSync;
    link(join(from, entry.name), join(to, entry.name));
  }
}

/** Bundlers treat sources under `node_modules` as a library's, so the build runs elsewhere. */
async function bundle(folder: string): Promise<void> {
  const outside = realpathSync(mkdtempSync(join(tmpdir(), 'reins-release-')));
  try {
    await extractSources(outside);
    symlinkSync(join(folder, 'node_modules'), join(outside, 'node_modules'), 'junction');
    await run(process.execPath, ['scripts/run.js', 'build'], outside);
    cpSync(join(outside, 'dist'), join(folder, 'dist'), { recursive: true });
  } finally {
    rmSync(outside, { recursive: true, force: true });
  }
}
