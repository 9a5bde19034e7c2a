/**
 * A repository can name programs for git to run: hooks, filters, helpers. They need the person's
 * trust. So do those of its submodules, which `git status` looks into.
 */
import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { devNull } from 'node:os';
import { join, resolve } from 'node:path';
import { namesIn } from '../../engines/files.ts';
import { decodeLosslessly, diskPath } from '../../platform/lossless-text.ts';
import { ReinsError } from '../../protocol/errors.ts';
import type { Git } from './git.ts';
import { isLfsExtension, isStandardLfsHook, isStandardLfsSetting } from './lfs.ts';
import { readSettings, valueOf, type Setting } from './settings.ts';

/** What `init`, `clone` and everyday use write. Any other setting may name a program. */
const HARMLESS = [
  /^core\.(repositoryformatversion|bare|worktree|logallrefupdates|sharedrepository|longpaths)$/,
  /^core\.(filemode|symlinks|ignorecase|precomposeunicode|autocrlf|eol|safecrlf|quotepath)$/,
  /^core\.(sparsecheckout(cone)?|splitindex|untrackedcache|ignorestat|trustctime|checkstat)$/,
  /^core\.(excludesfile|commentchar|abbrev)$/,
  /^(user\.(name|email)|commit\.gpgsign|diff\.(ignoresubmodules|renames)|rerere\.enabled)$/,
  /^remote\.(pushdefault|.*\.(url|pushurl|fetch|push|tagopt|promisor|partialclonefilter|gh-resolved))$/,
  /^(branch|pull|push|init|extensions|color|index|feature|status|advice)\./,
  /^submodule\.(active|.*\.(url|active|branch|ignore))$/,
];
const LFS_FILTER = ['clean', 'smudge', 'process'].map((part) => `filter.lfs.${part}`);
const LARGEST_LFS_HOOK_BYTES = 1000;
const MOST_NAMED = 5;

const NO_HOOKS = { 'core.fsmonitor': 'false', 'core.hooksPath': devNull };
export const NO_PROGRAMS = { ...NO_HOOKS, 'protocol.allow': 'never' };

/** For calls that nobody asked for. They run none of the repository's programs, and take no locks. */
export async function inBackground(git: Git): Promise<Git> {
  const offline = git.with(NO_PROGRAMS, { GIT_OPTIONAL_LOCKS: '0', GIT_ALLOW_PROTOCOL: 'none' });
  const repositories = await withSubmodules(offline);
  const settings = await Array.fromAsync(repositories, (repository) => readSettings(repository));
  return offline.with(Object.fromEntries(settings.flatMap(filterOverrides)));
}

/** In a trusted folder filters do run, since git cannot tell without them what has changed. */
export function inTrustedBackground(git: Git): Git {
  return git.with(NO_HOOKS, { GIT_OPTIONAL_LOCKS: '0' });
}

/** Puts the person's own value, or none, in place of each filter that the repository defines. */
export function filterOverrides(settings: Setting[]): [name: string, value: string][] {
  const own = settings.filter(({ isOwn }) => isOwn);
  const personal = settings.filter(({ isOwn }) => !isOwn);
  const overrides = own
    .filter((setting) => setting.name.startsWith('filter.') && !isStandardLfsSetting(setting))
    .map(({ name }) => ({ name, value: valueOf(personal, name) ?? '' }));
  if (own.some(isLfsExtension)) overrides.push(...LFS_FILTER.map((name) => ({ name, value: '' })));
  return overrides.flatMap(({ name, value }): [string, string][] => [
    [name, value],
    // Git would otherwise fail on every file that needs the filter.
    [name.replace(/[^.]*$/, 'required'), 'false'],
  ]);
}

/** Skipping them instead could commit what a filter should have encrypted, or a hook refused. */
export async function refusePrograms(git: Git): Promise<void> {
  const programs = (await Array.fromAsync(await withSubmodules(git), programsOf)).flat();
  if (programs.length > 0) throw needsTrust(programs.slice(0, MOST_NAMED).join(', '));
}

export function needsTrust(programs: string): ReinsError {
  return new ReinsError(
    'untrusted',
    `Git could run this repository's own programs (${programs}). Trust the folder first.`,
  );
}

async function programsOf(git: Git): Promise<string[]> {
  const folder = resolve(git.cwd, await git.text(['rev-parse', '--git-path', 'hooks']));
  const hooks = namesIn(folder).filter(
    (name) => !name.endsWith('.sample') && !isLfsHook(join(folder, name)),
  );
  const settings = (await readSettings(git)).filter(
    (setting) => setting.isOwn && !isHarmless(setting),
  );
  return [...settings.map(({ name }) => name), ...hooks.map((name) => `the ${name} hook`)];
}

function isHarmless(setting: Setting): boolean {
  return HARMLESS.some((pattern) => pattern.test(setting.name)) || isStandardLfsSetting(setting);
}

function isLfsHook(path: string): boolean {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size > LARGEST_LFS_HOOK_BYTES) return false;
  return isStandardLfsHook(readFileSync(path, 'utf8'));
}

/** The repository and each checked-out submodule at any depth, even those not in `.gitmodules`. */
async function withSubmodules(git: Git, base = git.cwd, seen = new Set<string>()): Promise<Git[]> {
  const index = await git
    .with(NO_PROGRAMS, { GIT_ALLOW_PROTOCOL: 'none' })
    .bytes(['ls-files', '-z', '--stage', ':/']);
  const found = [git];
  for (const [, path = ''] of decodeLosslessly(index).matchAll(
    /(?:^|\0)160000 [^\t]*\t([^\0]*)/g,
  )) {
    if (!existsSync(diskPath(base, path, '.git'))) continue;
    // No program can be started in such a folder, so its settings cannot be checked.
    if (!path.isWellFormed()) throw needsTrust(`those of the submodule ${path}`);
    const folder = realpathSync(join(base, path));
    if (seen.has(folder)) continue;
    seen.add(folder);
    const submodule = git.in(folder);
    // Its `core.worktree` setting can put its files, and so its own submodules, somewhere else.
    const top = await submodule.text(['rev-parse', '--show-toplevel']);
    found.push(...(await withSubmodules(submodule, top, seen)));
  }
  return found;
}
