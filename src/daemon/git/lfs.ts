/**
 * Recognises what `git lfs install` writes into a repository. It only calls the person's own
 * `git-lfs`, so it needs no trust.
 */
import type { Setting } from './settings.ts';

const STANDARD_FILTER = /^(git-lfs (clean|smudge|filter-process)( --skip)?( -- %f| %f)?|true)$/;
const PLAIN_SETTING = /^lfs\.(repositoryformatversion|.*\.(access|locksverify))$/;
/** The message in it varies with the version, so any that the shell takes literally is accepted. */
const STANDARD_HOOK =
  /^#!\/bin\/sh\ncommand -v git-lfs >\/dev\/null 2>&1 \|\| \{ (echo|printf) >&2( "([^"$`\\]|\\n)*")+; exit 2; \}\ngit lfs [a-z-]+ "\$@"\n?$/;

export function isStandardLfsSetting({ name, value }: Setting): boolean {
  return name.startsWith('filter.lfs.') ? STANDARD_FILTER.test(value) : PLAIN_SETTING.test(name);
}

export function isStandardLfsHook(script: string): boolean {
  return STANDARD_HOOK.test(script);
}

/** An extension is a program that `git-lfs` runs on every file that it filters. */
export function isLfsExtension({ name }: Setting): boolean {
  return name.startsWith('lfs.extension.');
}
