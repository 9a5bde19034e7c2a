/** What is not committed in a session's folder, and staging, discarding, committing and pushing it. */
import { existsSync } from 'node:fs';
import { logFailure } from '../../platform/log.ts';
import type { Branch, GitState, Uncommitted } from '../../protocol/changes.ts';
import type { gitMethods } from '../../protocol/methods/git.ts';
import { branchOf } from '../git/branch.ts';
import { openCheckout, type Checkout } from '../git/checkout.ts';
import { commit } from '../git/commit.ts';
import { digestOfAll, shortHash } from '../git/digests.ts';
import { DiscardBackups, pruneDiscardBackups } from '../git/discard-backups.ts';
import { discard, previewDiscard, undoDiscard } from '../git/discard.ts';
import { filterOverrides } from '../git/programs.ts';
import { pull, push } from '../git/push.ts';
import { stage, unstage } from '../git/staging.ts';
import { readStatus, type Status } from '../git/status.ts';
import { uncommitted } from '../git/uncommitted.ts';
import type { Handlers } from '../rpc/router.ts';
import { gitIn, isTrusted, type Workspace } from './workspace.ts';

const MOST_DISCARDED_NAMED = 3;

export function gitHandlers(workspace: Workspace): Pick<Handlers, keyof typeof gitMethods> {
  const { sessions, reinsHome } = workspace;
  const cwdOf = (sessionId: string): string => sessions.get(sessionId).conversation.record.cwd;
  const open = async (sessionId: string, why: 'asked' | 'background'): Promise<Checkout> =>
    openCheckout(await gitIn(workspace, cwdOf(sessionId), why));
  const backupsOf = (sessionId: string): DiscardBackups =>
    new DiscardBackups(reinsHome, cwdOf(sessionId));
  const prune = (): void =>
    void pruneDiscardBackups(reinsHome).catch(logFailure('Old discards could not be removed'));
  prune();

  const lastChanges = new Map<string, Promise<unknown>>();
  /** Changes to one folder take turns. Git fails on a locked index, and does not wait for it. */
  function change<Result>(
    sessionId: string,
    work: (checkout: Checkout) => Promise<Result>,
  ): Promise<Result> {
    const cwd = cwdOf(sessionId);
    const earlier = lastChanges.get(cwd) ?? Promise.resolve();
    const result = earlier.then(async () => work(await open(sessionId, 'asked')));
    lastChanges.set(cwd, Promise.allSettled([result]));
    return result;
  }

  return {
    'git.state': async ({ sessionId }) => (await inspect(workspace, cwdOf(sessionId))).state,
    'git.stage': ({ sessionId, paths, staged }) =>
      change(sessionId, async (checkout) => {
        if (staged) await stage(checkout.git, await readStatus(checkout), paths);
        else await unstage(checkout.git, paths);
      }),
    'git.previewDiscard': async (request) =>
      previewDiscard(await open(request.sessionId, 'background'), request),
    'git.discard': (request) => {
      const { sessionId } = request;
      prune();
      return change(sessionId, (checkout) => discard(checkout, backupsOf(sessionId), request));
    },
    'git.undoDiscard': ({ sessionId, discardId }) =>
      change(sessionId, (checkout) => undoDiscard(checkout, backupsOf(sessionId), discardId)),
    'git.commit': (request) => change(request.sessionId, (checkout) => commit(checkout, request)),
    'git.push': async ({ sessionId }) =>
      push(await open(sessionId, 'asked'), { trusted: isTrusted(workspace, cwdOf(sessionId)) }),
    'git.pull': ({ sessionId }) => change(sessionId, pull),
  };
}

/** The answer to `changes.get` for the scope `tree`. */
export async function uncommittedChanges(
  workspace: Workspace,
  cwd: string,
  asked: string[] | undefined,
): Promise<Uncommitted> {
  // The digest is taken first, so a file that changes while its diff is made counts as stale.
  const { checkout, status, state, branch } = await inspect(workspace, cwd);
  const skipsFilters = !isTrusted(workspace, cwd) && filterOverrides(checkout.settings).length > 0;
  return {
    ...(await uncommitted(checkout, status, asked)),
    ...state,
    branch,
    operation: status.operation,
    repositories: status.repositories,
    skipsFilters,
    lastDiscard: await lastDiscard(new DiscardBackups(workspace.reinsHome, cwd), status),
  };
}

interface Inspection {
  checkout: Checkout;
  status: Status;
  branch: Branch;
  state: GitState;
}

async function inspect(workspace: Workspace, cwd: string): Promise<Inspection> {
  const checkout = await openCheckout(await gitIn(workspace, cwd, 'background'));
  const [status, branch] = await Promise.all([readStatus(checkout), branchOf(checkout)]);
  const surroundings = {
    head: status.head,
    operation: status.operation,
    repositories: status.repositories,
    branch,
    settings: checkout.settings,
    isTrusted: isTrusted(workspace, cwd),
    isLocked: existsSync(`${checkout.indexFile}.lock`),
  };
  const state = { digest: digestOfAll(status), context: shortHash([JSON.stringify(surroundings)]) };
  return { checkout, status, branch, state };
}

/** After a commit it can still be undone by its id, but is no longer offered. */
async function lastDiscard(
  backups: DiscardBackups,
  { head }: Status,
): Promise<Uncommitted['lastDiscard']> {
  const backup = await backups.latest();
  if (backup?.head !== head) return undefined;
  const { discardId, steps } = backup;
  const paths = steps.slice(0, MOST_DISCARDED_NAMED).map(({ entry }) => entry.path);
  return { discardId, paths, count: steps.length };
}
