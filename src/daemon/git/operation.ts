import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { GitOperation } from '../../protocol/changes.ts';
import type { Checkout } from './checkout.ts';

/** The merge, rebase or similar that git has stopped in, found by the signs that `git status` uses. */
export async function operationIn({ git, gitFolder }: Checkout): Promise<GitOperation | undefined> {
  const has = (name: string): boolean => existsSync(join(gitFolder, name));
  const read = (name: string): string =>
    has(name) ? readFileSync(join(gitFolder, name), 'utf8') : '';
  const withMessage = async (kind: GitOperation['kind']): Promise<GitOperation> => ({
    kind,
    message: await git.text(['stripspace', '--strip-comments'], read('MERGE_MSG')),
  });

  if (has('rebase-apply/applying')) return { kind: 'am' };
  if (has('rebase-apply') || has('rebase-merge')) return { kind: 'rebase' };
  if (has('MERGE_HEAD')) return withMessage('merge');
  // These two are references, which a repository need not keep as files.
  const heads = await git.text(['cat-file', '--batch-check'], 'CHERRY_PICK_HEAD\nREVERT_HEAD\n');
  const [isPicking, isReverting] = heads.split('\n').map((line) => line.includes(' commit '));
  // Between two commits of a series, only the list of those to come is left.
  const nextStep = read('sequencer/todo');
  if (isPicking || nextStep.startsWith('pick')) return withMessage('cherry-pick');
  if (isReverting || nextStep.startsWith('revert')) return withMessage('revert');
  return has('BISECT_LOG') ? { kind: 'bisect' } : undefined;
}
