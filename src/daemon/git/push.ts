/** Pushing the checked-out branch, and pulling what a rejected push lacks. */
import { resolve } from 'node:path';
import { messageOf, ReinsError } from '../../protocol/errors.ts';
import { isInProject } from '../workspace/paths.ts';
import { currentBranch, pushTarget, type PushTarget } from './branch.ts';
import type { Checkout } from './checkout.ts';
import { operationIn } from './operation.ts';
import { needsTrust } from './programs.ts';
import { requireRepositoryRoot } from './repository.ts';
import { valueOf } from './settings.ts';

export async function push(checkout: Checkout, { trusted }: { trusted: boolean }): Promise<void> {
  const { git, settings } = checkout;
  const target = await requireTarget(checkout);
  const { name, remote, remoteName, trackingRef, setsUpstream } = target;
  if (!trusted) await refuseRemoteInside(checkout, remote);
  // The remote's own rules may send commits elsewhere, as for a review in Gerrit.
  if (valueOf(settings, `remote.${remote}.push`)) {
    await git.text(['push', '--', remote]);
    return;
  }

  const pushed = await git.text(['rev-parse', '--verify', `refs/heads/${name}`]);
  const options = setsUpstream ? ['--set-upstream'] : [];
  try {
    await git.text([
      'push',
      ...options,
      '--',
      remote,
      `refs/heads/${name}:refs/heads/${remoteName}`,
    ]);
  } catch (error) {
    if (!messageOf(error).includes('[rejected]')) throw error;
    // Now the branch is known to be behind, and by how much.
    await git.maybe(['fetch', '--', remote, `+refs/heads/${remoteName}:${trackingRef}`]);
    throw new ReinsError(
      'git',
      `The push was rejected: ${remote}/${remoteName} has commits that ${name} does not have. Pull them, then push again.`,
    );
  }
  // In a clone of a single branch, git does not record that it has pushed another.
  const isRecorded = await git.maybe(['merge-base', '--is-ancestor', pushed, trackingRef]);
  if (isRecorded === undefined) await git.maybe(['update-ref', trackingRef, pushed]);
}

/** It merges, unless the person's settings say to rebase or only to fast-forward. */
export async function pull(checkout: Checkout): Promise<void> {
  const { git, settings } = checkout;
  const { name, remote, remoteName } = await requireTarget(checkout);
  const choices = ['pull.rebase', 'pull.ff', `branch.${name}.rebase`];
  const options = choices.some((key) => valueOf(settings, key)) ? [] : ['--no-rebase'];
  const earlierOperation = await operationIn(checkout);
  try {
    await git
      .with({}, { GIT_EDITOR: 'true', GIT_SEQUENCE_EDITOR: 'true' })
      .text(['pull', '--quiet', '--no-edit', ...options, '--', remote, `refs/heads/${remoteName}`]);
  } catch (error) {
    if (earlierOperation || !(await git.text(['ls-files', '--unmerged', ':/']))) throw error;
    throw new ReinsError('conflict', 'The pull stopped at a conflict. Resolve it to go on.');
  }
}

async function requireTarget(checkout: Checkout): Promise<PushTarget> {
  const name = await currentBranch(checkout.git);
  if (name === undefined)
    throw new ReinsError('git', 'No branch is checked out. Make one with `git switch -c NAME`.');
  const target = await pushTarget(checkout, name);
  if (target) return target;
  throw new ReinsError('git', 'This repository has no remote. Add one with `git remote add`.');
}

/** A push to a repository on this computer runs that repository's hooks. */
async function refuseRemoteInside({ git }: Checkout, remote: string): Promise<void> {
  const root = await requireRepositoryRoot(git);
  const urls = (await git.maybe(['remote', 'get-url', '--push', '--all', '--', remote])) ?? remote;
  for (const url of urls.split('\n')) {
    const path = url.replace(/^file:\/\//, '');
    const isOnNetwork = /^[^/]{2,}:/.test(path);
    if (!isOnNetwork && isInProject(root, resolve(root, path)))
      throw needsTrust(`the hooks of ${url}`);
  }
}
