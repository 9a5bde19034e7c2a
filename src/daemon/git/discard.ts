/** Takes files back to the last commit or to the index, and brings back what that threw away. */
import { existsSync } from 'node:fs';
import { posix } from 'node:path';
import { diskPath } from '../../platform/lossless-text.ts';
import type { DiscardEffect } from '../../protocol/changes.ts';
import { ReinsError } from '../../protocol/errors.ts';
import type { Params, Result } from '../../protocol/methods.ts';
import type { Checkout } from './checkout.ts';
import { digestOfAll, digestOfFiles, staleError } from './digests.ts';
import type { DiscardBackups, DiscardStep } from './discard-backups.ts';
import { isFileOrLink, removeFile } from './disk.ts';
import { nulEnded } from './git.ts';
import { isLeftOutOfCheckout, restoreIndex, unstage } from './staging.ts';
import { readStatus, type Status, type StatusEntry } from './status.ts';
import { isTaken } from './taken.ts';

type Request = Omit<Params<'git.discard'>, 'sessionId'>;

export async function previewDiscard(
  checkout: Checkout,
  request: Request,
): Promise<Result<'git.previewDiscard'>> {
  const { steps, digest } = await plan(checkout, request);
  const files = steps.map(({ entry, effect, resetsIndex }) => ({
    path: entry.path,
    effect,
    unstages: resetsIndex && entry.isStaged,
  }));
  return { files, digest };
}

export async function discard(
  checkout: Checkout,
  backups: DiscardBackups,
  request: Request,
): Promise<Result<'git.discard'>> {
  const { git } = checkout;
  const { steps, status, paths, digest } = await plan(checkout, request);
  if (steps.length === 0) return {};
  const discardId = await backups.save(git, status.head, steps);
  // Copying a large file takes time, and an edit made meanwhile would be in no backup.
  if (digestOfFiles(await readStatus(checkout), paths) !== digest) {
    await backups.remove(discardId);
    throw staleError('discarded');
  }

  const pathsWhere = (matches: (step: DiscardStep) => boolean): string[] =>
    steps.filter(matches).map(({ entry }) => entry.path);
  const toUnstage = pathsWhere(({ resetsIndex }) => resetsIndex);
  const toDelete = pathsWhere(({ effect }) => effect === 'delete');
  const toWrite = pathsWhere(({ effect }) => writesFile(effect));
  await unstage(git, toUnstage).catch(async (error: unknown) => {
    await backups.remove(discardId);
    throw error;
  });
  for (const path of toDelete) await removeFile(git.cwd, path);
  if (toWrite.length > 0)
    await git.text(['checkout-index', '--force', '--index', '-z', '--stdin'], nulEnded(toWrite));
  return { discardId };
}

/** It refuses if that would overwrite newer work. */
export async function undoDiscard(
  checkout: Checkout,
  backups: DiscardBackups,
  discardId: string | undefined,
): Promise<Result<'git.undoDiscard'>> {
  const { git } = checkout;
  const backup = await backups.read(discardId);
  const { entries } = await readStatus(checkout);
  const written = new Set(
    backup.steps.filter(({ effect }) => writesFile(effect)).map(({ entry }) => entry.path),
  );
  const tracked = await trackedFiles(checkout);
  const isReplaceable = (path: string): boolean => written.has(path) && tracked.has(path);
  for (const { entry, effect, resetsIndex } of backup.steps) {
    const now = entries.get(entry.path);
    // A discard that failed half-way has left some files as they were.
    if (now?.diskStamp === entry.diskStamp && now.diskStamp !== '') continue;
    const hasNewerWork = now && (now.unstaged || (now.isStaged && resetsIndex));
    // Git's status says nothing of an ignored file that has taken the place.
    const isBlocked = effect !== 'none' && isTaken(git.cwd, entry.path, isReplaceable);
    if (hasNewerWork || isBlocked)
      throw new ReinsError(
        'conflict',
        `${entry.path} has changed since it was discarded, and undoing would lose that. Commit or move it first.`,
      );
  }

  for (const path of written) await removeFile(git.cwd, path);
  await backups.restore(git, backup);
  const reset = backup.steps.filter(({ resetsIndex }) => resetsIndex).map(({ entry }) => entry);
  if (reset.length > 0) await restoreIndex(checkout, reset);
  await backups.remove(backup.discardId);
  return { paths: backup.steps.map(({ entry }) => entry.path) };
}

interface Plan {
  status: Status;
  paths: string[];
  steps: DiscardStep[];
  digest: string;
}

async function plan(checkout: Checkout, request: Request): Promise<Plan> {
  const { cwd } = checkout.git;
  const status = await readStatus(checkout);
  const paths = [...new Set(request.paths.map((path) => posix.normalize(path)))];
  const digest = digestOfFiles(status, paths);
  if (request.digest !== undefined && ![digest, digestOfAll(status)].includes(request.digest))
    throw staleError('discarded');
  const unchanged = paths.filter((path) => !status.entries.has(path));
  await refuseUnknown(checkout, unchanged);

  const steps = paths
    .flatMap((path) => status.entries.get(path) ?? [])
    .filter(({ unstaged }) => unstaged || !request.keepStaged)
    .map((entry) => stepFor(cwd, entry, request.keepStaged ?? false));
  const replaced = new Set(
    steps.filter(({ entry }) => isFileOrLink(cwd, entry.path)).map(({ entry }) => entry.path),
  );
  for (const { entry, effect } of steps) {
    const { path } = entry;
    if (existsSync(diskPath(cwd, path, '.git')) && !replaced.has(path))
      throw new ReinsError(
        'conflict',
        `${path} is a repository of its own, so Reins discards nothing in it. Use \`git submodule update\` in a terminal.`,
      );
    if (writesFile(effect) && isTaken(cwd, path, (other) => replaced.has(other)))
      throw new ReinsError(
        'conflict',
        `${path} cannot be brought back: other files are in its place, and would be lost. Move or discard them first.`,
      );
  }
  return { status, paths, steps, digest };
}

function stepFor(cwd: string, entry: StatusEntry, keepStaged: boolean): DiscardStep {
  const { isStaged, unstaged, head, index } = entry;
  // The index has a record of a conflicted or announced file, but no version to go back to.
  const isPlaceholder = unstaged !== 'untracked' && !isStaged && !index;
  const resetsIndex = isPlaceholder || (isStaged && !keepStaged);
  const target = resetsIndex ? head : index;
  if (isFileOrLink(cwd, entry.path))
    return { entry, resetsIndex, effect: target ? 'overwrite' : 'delete' };
  const comesBack = target !== undefined && !isLeftOutOfCheckout(entry);
  return { entry, resetsIndex, effect: comesBack ? 'recreate' : 'none' };
}

/** A tracked file with no change needs nothing. Any other name is a mistake, or an ignored file. */
async function refuseUnknown(checkout: Checkout, paths: string[]): Promise<void> {
  if (paths.length === 0) return;
  const tracked = await trackedFiles(checkout);
  const unknown = paths.find((path) => !tracked.has(path));
  if (unknown !== undefined)
    throw new ReinsError('not-found', `${unknown} is not among this project's uncommitted files.`);
}

async function trackedFiles({ git }: Checkout): Promise<Set<string>> {
  return new Set(await git.list(['ls-files', '-z']));
}

function writesFile(effect: DiscardEffect): boolean {
  return effect === 'overwrite' || effect === 'recreate';
}
