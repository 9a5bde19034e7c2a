/** The checked-out branch, where a push would take it, and how far apart the two are. */
import type { Branch } from '../../protocol/changes.ts';
import type { Checkout } from './checkout.ts';
import type { Git } from './git.ts';
import { valueOf, type Setting } from './settings.ts';

export interface PushTarget {
  /** The local branch. */
  name: string;
  remote: string;
  /** The branch on the remote. */
  remoteName: string;
  /** The local reference that remembers where that branch was last seen. It may not exist yet. */
  trackingRef: string;
  /** The reference that the local branch pulls from. */
  upstreamRef: string | undefined;
  /** Whether a push makes the target the branch's upstream. */
  setsUpstream: boolean;
}

export async function branchOf(checkout: Checkout): Promise<Branch> {
  const { git, settings } = checkout;
  const name = await currentBranch(git);
  const target = name === undefined ? undefined : await pushTarget(checkout, name);
  const hasRemote = remotesIn(settings).length > 0;
  if (!target) {
    const unpushed = await count(git, ['HEAD', '--not', '--remotes']);
    return { name: name ?? null, unpushed: unpushed ?? 0, behind: 0, hasRemote };
  }
  const { remote, remoteName, trackingRef, upstreamRef } = target;
  const [ahead, behind] = await Promise.all([
    count(git, [`${trackingRef}..HEAD`]),
    count(git, [`HEAD..${trackingRef}`]),
  ]);
  // A branch that the remote does not have yet is counted from where it started.
  const start = upstreamRef?.startsWith('refs/remotes/') ? upstreamRef : undefined;
  const unpushed =
    ahead ??
    (start ? await count(git, [`${start}..HEAD`]) : undefined) ??
    (await count(git, ['HEAD', '--not', `--remotes=${remote}`]));
  return {
    name: target.name,
    pushesTo: `${remote}/${remoteName}`,
    unpushed: unpushed ?? 0,
    behind: behind ?? 0,
    hasRemote,
  };
}

export async function currentBranch(git: Git): Promise<string | undefined> {
  // With `--short`, a tag of the same name would turn `main` into `heads/main`.
  return (await git.maybe(['symbolic-ref', 'HEAD']))?.replace('refs/heads/', '');
}

/**
 * It follows git's settings. Where plain `git push` gives up, because the branch has no upstream or
 * one with another name, the target is a branch of the same name.
 */
export async function pushTarget(
  { git, settings }: Checkout,
  name: string,
): Promise<PushTarget | undefined> {
  const setting = (key: string): string | undefined => valueOf(settings, key);
  const remotes = remotesIn(settings);
  const upstreamRemote = setting(`branch.${name}.remote`);
  const upstreamName = setting(`branch.${name}.merge`)?.replace('refs/heads/', '');
  const chosen = setting(`branch.${name}.pushremote`) ?? setting('remote.pushdefault');
  // The remote "." stands for this repository, when a branch follows another local one.
  const followed = upstreamRemote === '.' ? undefined : upstreamRemote;
  const remote = chosen ?? followed ?? (remotes.includes('origin') ? 'origin' : remotes[0]);
  if (remote === undefined) return undefined;

  const isUpstreamRemote = remote === upstreamRemote;
  const pushesToUpstream =
    isUpstreamRemote && /upstream|tracking/.test(setting('push.default') ?? '');
  const remoteName = (pushesToUpstream ? upstreamName : undefined) ?? name;
  const isUpstream = isUpstreamRemote && remoteName === upstreamName;
  const upstreamRef = await git.maybe(['rev-parse', '--symbolic-full-name', '@{upstream}']);
  return {
    name,
    remote,
    remoteName,
    trackingRef: isUpstream && upstreamRef ? upstreamRef : `refs/remotes/${remote}/${remoteName}`,
    upstreamRef,
    setsUpstream: !upstreamRemote || (isUpstreamRemote && !isUpstream),
  };
}

function remotesIn(settings: Setting[]): string[] {
  return settings.flatMap(({ name }) => /^remote\.(.+)\.url$/.exec(name)?.[1] ?? []);
}

/** Nothing if one of the references does not exist. */
async function count(git: Git, range: string[]): Promise<number | undefined> {
  const answer = await git.maybe(['rev-list', '--count', ...range, '--']);
  return answer === undefined ? undefined : Number(answer);
}
