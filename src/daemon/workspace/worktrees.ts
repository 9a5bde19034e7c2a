import { existsSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { makePrivateFolder } from '../../platform/private-files.ts';
import { ReinsError } from '../../protocol/errors.ts';
import type { Params } from '../../protocol/methods.ts';
import type { Session } from '../../protocol/sessions.ts';
import { requireRepositoryRoot } from '../git/repository.ts';
import { realFolder } from './paths.ts';
import { setTrust, setUpOf, trustIn } from './projects.ts';
import { gitIn, type Workspace } from './workspace.ts';

/** The operation names folder and branch, so a repeat finds them made. */
export async function createInWorktree(
  workspace: Workspace,
  wanted: Params<'session.create'>,
): Promise<Session> {
  const { sessions, stores } = workspace;
  const { cwd: project, accountId } = sessions.check(wanted);
  const git = await gitIn(workspace, project, 'asked');
  const root = await requireRepositoryRoot(git);
  const name = wanted.operationId.slice(-8);
  const folder = join(stores.dataFolder, 'worktrees', `${basename(root)}-${name}`);
  if (!existsSync(folder)) {
    if (!(await git.maybe(['rev-parse', '--verify', 'HEAD'])))
      throw new ReinsError(
        'git',
        'A worktree starts from a commit, and this repository has none yet.',
      );
    if (project !== root && !(await git.maybe(['rev-parse', '--verify', 'HEAD:./'])))
      throw new ReinsError(
        'git',
        'A worktree starts from the last commit, which does not hold this folder. Commit it first.',
      );
    makePrivateFolder(stores.dataFolder);
    await git.text(['worktree', 'add', '--quiet', '-b', `reins/${name}`, folder]);
  }

  const cwd = realFolder(join(folder, relative(root, project)));
  let needsSetUp = false;
  const { sessionId } = sessions.create({ ...wanted, cwd, accountId }, (created) => {
    stores.records.update(created, { worktreeOf: project });
    if (trustIn(stores.appdata, project)) setTrust(stores.appdata, cwd, true);
    needsSetUp = setUpOf(stores.appdata, project) !== '';
    if (needsSetUp) stores.setUps.require(cwd, project);
  });
  const session = sessions.get(sessionId);
  if (needsSetUp) session.runner.setUp();
  return session.summary();
}
