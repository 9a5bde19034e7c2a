/** Digests name what was on screen, so that a commit or a discard of anything else is refused. */
import { hash } from 'node:crypto';
import { ReinsError } from '../../protocol/errors.ts';
import type { Status, StatusEntry } from './status.ts';

export function shortHash(parts: string[]): string {
  return hash('sha256', parts.join('\0')).slice(0, 20);
}

/** It has two halves, so that a commit of what is staged can ignore changes to other files. */
export function digestOfAll(status: Status): string {
  return `${digestOfStaged(status)}-${shortHash([...status.entries.values()].map(describe))}`;
}

export function digestOfStaged({ head, operation, entries }: Status): string {
  const staged = entries
    .values()
    .filter(({ isStaged }) => isStaged)
    .map(({ path, index }) => `${index?.mode} ${index?.blob} ${path}`);
  return shortHash([head, operation?.kind ?? '', ...staged]);
}

export function digestOfFiles({ entries }: Status, paths: string[]): string {
  return shortHash(paths.toSorted().map((path) => describe(entries.get(path))));
}

export function staleError(action: 'committed' | 'discarded'): ReinsError {
  return new ReinsError(
    'conflict',
    `The files changed after they were shown, so nothing was ${action}. Review them and try again.`,
  );
}

function describe(entry: StatusEntry | undefined): string {
  if (!entry) return '';
  const { path, head, index, unstaged, diskStamp } = entry;
  return `${head?.blob} ${index?.mode} ${index?.blob} ${unstaged} ${diskStamp} ${path}`;
}
