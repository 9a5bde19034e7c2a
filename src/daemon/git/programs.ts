/**
 * A repository can name programs for git to run: hooks, filters, helpers. They need the person's
 * trust.
 */
import { devNull } from 'node:os';
import { resolve } from 'node:path';
import { namesIn } from '../../engines/files.ts';
import { ReinsError } from '../../protocol/errors.ts';
import type { Git } from './git.ts';

/** What `init`, `clone` and everyday use write. Any other setting may name a program. */
const HARMLESS =
  /^(core\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf|eol|safecrlf|quotepath)|user\.(name|email)|commit\.gpgsign|remote\..*\.(url|pushurl|fetch|gh-resolved)|(branch|pull|push|init|extensions|color)\..*|submodule\..*\.(url|active))$/;

export const NO_PROGRAMS = {
  'core.fsmonitor': 'false',
  'core.hooksPath': devNull,
  'protocol.allow': 'never',
};

async function ownSettings(git: Git): Promise<string[]> {
  const fields = await git.list(['config', '-z', '--list', '--show-scope', '--name-only']);
  return fields.filter(
    (_, index) => index % 2 === 1 && ['local', 'worktree'].includes(fields[index - 1] ?? ''),
  );
}

/** For calls that nobody asked for. They run none of the repository's programs, and take no locks. */
export async function inBackground(git: Git): Promise<Git> {
  const filters = (await ownSettings(git)).filter((name) => name.startsWith('filter.'));
  const off = Object.fromEntries(
    filters.map((name) => [name, name.endsWith('.required') ? 'false' : '']),
  );
  return git.with(
    { ...NO_PROGRAMS, ...off },
    { GIT_OPTIONAL_LOCKS: '0', GIT_ALLOW_PROTOCOL: 'none' },
  );
}

/** Skipping them instead could commit what a filter should have encrypted, or a hook refused. */
export async function refusePrograms(git: Git): Promise<void> {
  const hooks = namesIn(resolve(git.cwd, await git.text(['rev-parse', '--git-path', 'hooks'])));
  const programs = [
    ...(await ownSettings(git)).filter((name) => !HARMLESS.test(name)),
    ...hooks.filter((name) => !name.endsWith('.sample')).map((name) => `the ${name} hook`),
  ];
  if (programs.length === 0) return;
  throw new ReinsError(
    'untrusted',
    `Git could run this repository's own programs (${programs.slice(0, 5).join(', ')}). Trust the folder first.`,
  );
}
