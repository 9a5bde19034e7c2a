import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { WorktreeRemoval } from '../../protocol/changes.ts';
import { ReinsError } from '../../protocol/errors.ts';
import type { Params } from '../../protocol/methods.ts';
import type { Git } from '../git/git.ts';
import { requireRepositoryRoot } from '../git/repository.ts';
import type { Sessions } from '../sessions/sessions.ts';
import { digestOf } from '../store/operations.ts';
import { programsIn } from './folder-programs.ts';
import type { Terminals } from './terminals.ts';
import { gitIn, type Workspace } from './workspace.ts';

const MOST_NAMED = 20;

interface Worktree {
  git: Git;
  root: string;
  project: string;
  /** Every session in it: the one that was asked about, its forks and its hand-offs. */
  sessionIds: string[];
}

/** Says what removing a session's worktree would end, or rejects with why it cannot be removed. */
export async function previewRemoval(
  workspace: Workspace,
  terminals: Terminals,
  sessionId: string,
): Promise<WorktreeRemoval> {
  const worktree = await idleWorktreeOf(workspace, sessionId);
  // An engine that was started ahead of a message is no program of the person's.
  await workspace.sessions.dropSpare();
  return (await inspect(workspace, terminals, worktree, sessionId)).removal;
}

export async function removeWorktree(
  workspace: Workspace,
  terminals: Terminals,
  { sessionId, deleteIgnored, digest }: Params<'worktree.remove'>,
): Promise<WorktreeRemoval> {
  const worktree = await idleWorktreeOf(workspace, sessionId);
  return occupyAll(workspace.sessions, worktree.sessionIds, async () => {
    const { removal, programs, cwds } = await inspect(workspace, terminals, worktree, sessionId);
    if (digest !== undefined && digest !== removal.digest)
      refuse('What is in this worktree has changed since it was shown. Look again.');
    if (removal.ignored.length > 0 && !deleteIgnored) {
      const more = removal.moreIgnored > 0 ? ' and more' : '';
      const named = removal.ignored.join(', ') + more;
      refuse(`This worktree holds ignored files: ${named}. Move them, or have them deleted too.`);
    }

    terminals.closeIn(worktree.root);
    await programs.end();
    const project = await gitIn(workspace, worktree.project, 'background');
    await project.text(['worktree', 'remove', worktree.root]);
    for (const cwd of cwds) workspace.stores.setUps.forget(cwd);
    // A failed set-up, or a wait for a limit, no longer leads anywhere.
    for (const id of worktree.sessionIds)
      workspace.stores.records.update(id, { problem: null, retryAt: null });
    return removal;
  });
}

async function idleWorktreeOf(workspace: Workspace, sessionId: string): Promise<Worktree> {
  const { sessions, stores } = workspace;
  const { cwd, worktreeOf: project } = sessions.get(sessionId).conversation.record;
  if (!project || !existsSync(cwd))
    throw new ReinsError('not-found', 'This session has no worktree.');
  const git = await gitIn(workspace, cwd, 'background');
  const root = await requireRepositoryRoot(git);
  await refuseWhatGitWould(git);
  const sessionIds = stores.records.inFolder(root);
  const busy = sessions
    .list(sessionIds)
    .find(({ status }) => status !== 'idle' && status !== 'failed');
  if (busy) refuse(`“${busy.title}” is running in this worktree. Stop it first.`);
  return { git, root, project, sessionIds };
}

/** Git refuses these too, but only after the worktree's programs have been ended for nothing. */
async function refuseWhatGitWould(git: Git): Promise<void> {
  const gitFolder = await git.text(['rev-parse', '--absolute-git-dir']);
  const has = (name: string): boolean => existsSync(join(gitFolder, name));
  if (!has('commondir')) refuse('Git no longer knows this folder as a worktree.');
  if (has('locked')) refuse('This worktree is locked. Run `git worktree unlock .` in it first.');
  if (has('modules'))
    refuse(
      'This worktree holds submodules, whose commits its branch does not keep. Push them, then run `git worktree remove --force .` in it.',
    );
}

async function inspect(
  { sessions, owner }: Workspace,
  terminals: Terminals,
  { git, root, sessionIds }: Worktree,
  askedId: string,
) {
  if (await git.text(['status', '--porcelain', '--untracked-files=normal']))
    refuse('This worktree holds uncommitted work. Commit or discard it first.');
  if (!(await git.maybe(['symbolic-ref', 'HEAD'])))
    refuse('This worktree is on no branch, so its commits would be lost. Check one out first.');
  const ignored = await git.list([
    'ls-files',
    '-z',
    '-oi',
    '--exclude-standard',
    '--directory',
    ':/',
  ]);

  const inside = sessions.list(sessionIds);
  const cwds = [...new Set(inside.map(({ cwd }) => cwd))];
  const shells = terminals.shellsIn(root);
  const programs = await programsIn({ owner, root, cwds, shells });
  const others = inside.filter(({ sessionId }) => sessionId !== askedId);
  const removal: WorktreeRemoval = {
    sessions: others.map(({ sessionId, title }) => ({ sessionId, title })),
    hasTerminal: shells.length > 0,
    programs: programs.commands,
    ignored: ignored.slice(0, MOST_NAMED),
    moreIgnored: Math.max(0, ignored.length - MOST_NAMED),
    digest: digestOf([sessionIds, shells, programs.commands, ignored]),
  };
  return { removal, programs, cwds };
}

/** No run can start in any of these sessions until the work is done. */
function occupyAll<Result>(
  sessions: Sessions,
  [first, ...rest]: string[],
  work: () => Promise<Result>,
): Promise<Result> {
  if (first === undefined) return work();
  return sessions.get(first).runner.occupy(() => occupyAll(sessions, rest, work));
}

function refuse(reason: string): never {
  throw new ReinsError('conflict', reason);
}
