import { extname } from 'node:path';
import { openInEditor } from '../../platform/editor.ts';
import { logFailure } from '../../platform/log.ts';
import { ReinsError } from '../../protocol/errors.ts';
import { limits } from '../../protocol/limits.ts';
import type { gitMethods } from '../../protocol/methods/git.ts';
import type { workbenchMethods } from '../../protocol/methods/workbench.ts';
import type { Project } from '../../protocol/sessions.ts';
import { inheritTurns } from '../checkpoints/inherit.ts';
import { listRewinds, putBackFiles } from '../checkpoints/restore.ts';
import { previewRewind, rewind, undoRewind } from '../checkpoints/rewind.ts';
import { turnDiff } from '../checkpoints/turn-diff.ts';
import { Git } from '../git/git.ts';
import { repositoryRoot, requireRepositoryRoot } from '../git/repository.ts';
import type { Handlers } from '../rpc/router.ts';
import { withCopy } from '../sessions/copies.ts';
import { FileFinder } from './file-finder.ts';
import {
  IMAGES,
  listFolders,
  listProjectFolder,
  pathInProject,
  readProjectFile,
  type Reach,
} from './files.ts';
import { gitHandlers, uncommittedChanges } from './git-handlers.ts';
import { realFolder } from './paths.ts';
import { presentFiles, saveSetUp, setTrust, setUpOf, trustIn } from './projects.ts';
import type { Terminals } from './terminals.ts';
import { gitIn, type Workspace } from './workspace.ts';
import { previewRemoval, removeWorktree } from './worktree-removal.ts';
import { createInWorktree } from './worktrees.ts';

type Served =
  | keyof typeof workbenchMethods
  | keyof typeof gitMethods
  | 'session.create'
  | 'folder.list'
  | 'file.read'
  | 'project.inspect'
  | 'project.trust'
  | 'project.setUp';

export function workspaceHandlers(
  workspace: Workspace,
  terminals: Terminals,
): Pick<Handlers, Served> {
  const { sessions, stores, reinsHome, environment } = workspace;
  const { appdata, checkpoints, records } = stores;
  const finder = new FileFinder();
  const cwdOf = (sessionId: string): string => sessions.get(sessionId).conversation.record.cwd;
  const reach = (sessionId: string): Reach => ({ cwd: cwdOf(sessionId), reinsHome });

  async function project(cwd: string): Promise<Project> {
    const configuration = presentFiles(
      cwd,
      sessions.engines.flatMap((engine) => engine.projectFiles),
    );
    return {
      cwd,
      trusted: trustIn(appdata, cwd),
      configuration,
      isRepository: !!(await repositoryRoot(new Git(cwd, await environment))),
      accounts: Object.fromEntries(
        sessions.engines.map(({ info: { engine } }) => [
          engine,
          stores.accounts.preferred(engine, cwd),
        ]),
      ),
      setUp: setUpOf(appdata, cwd),
    };
  }

  return {
    'folder.list': ({ path }) => listFolders(path),
    'project.inspect': ({ cwd }) => project(realFolder(cwd)),
    'project.trust': ({ cwd, trusted }) => {
      setTrust(appdata, realFolder(cwd), trusted);
      sessions.announceAll();
      return project(realFolder(cwd));
    },
    'project.setUp': ({ cwd, command }) => {
      saveSetUp(appdata, realFolder(cwd), command);
      return project(realFolder(cwd));
    },

    'session.create': async (wanted) => {
      const created = wanted.worktree
        ? await createInWorktree(workspace, wanted)
        : sessions.create(wanted);
      sessions.lastEngine.write(created.engine);
      return created;
    },
    'worktree.preview': ({ sessionId }) => previewRemoval(workspace, terminals, sessionId),
    'worktree.remove': (wanted) => removeWorktree(workspace, terminals, wanted),
    'session.fork': ({ sessionId, rowId, operationId }) => {
      const { conversation } = sessions.get(sessionId);
      const { engine, cwd, level, model, effort, title, worktreeOf, accountId } =
        conversation.record;
      return withCopy(conversation, { rowId }, async (copy) => {
        const fork = sessions.create(
          { engine, cwd, level, model, effort, accountId, operationId },
          (created) => {
            records.addSegment(created, copy);
            records.update(created, {
              title: `${title} (fork)`,
              titleSource: 'renamed',
              worktreeOf,
            });
          },
        );
        // The operation was done before, so this copy is one too many.
        if (copy && !records.sessionOf(copy)) records.markDeleted(copy);
        await inheritTurns(conversation, sessions.get(fork.sessionId).conversation, rowId).catch(
          logFailure('A fork could not inherit checkpoints', { sessionId: fork.sessionId }),
        );
        return fork;
      });
    },
    'rewind.preview': ({ sessionId, rowId }) => {
      const { conversation, runner } = sessions.get(sessionId);
      return runner.occupy(() => previewRewind(conversation, rowId));
    },
    'rewind.apply': (wanted) => {
      const { conversation, runner } = sessions.get(wanted.sessionId);
      return runner.occupy(() => rewind(conversation, wanted));
    },
    'rewind.undo': ({ sessionId }) => {
      const { conversation, runner } = sessions.get(sessionId);
      return runner.occupy(() => undoRewind(conversation));
    },
    'rewind.list': async ({ sessionId }) => ({
      rewinds: await listRewinds(sessions.get(sessionId).conversation),
    }),
    'rewind.putBack': ({ sessionId, number }) => {
      const { conversation, runner } = sessions.get(sessionId);
      return runner.occupy(() => putBackFiles(conversation, number));
    },

    'changes.get': async ({ sessionId, scope, paths }) => {
      const cwd = cwdOf(sessionId);
      if (scope === 'tree') return uncommittedChanges(workspace, cwd, paths);
      await requireRepositoryRoot(new Git(realFolder(cwd), await environment));
      return { files: await turnDiff(sessions.get(sessionId).conversation, scope, paths) };
    },
    'changes.image': async ({ sessionId, path, blob }) => {
      const [cwd, mediaType, read] = [
        cwdOf(sessionId),
        IMAGES[extname(path).toLowerCase()],
        ['cat-file', 'blob', blob],
      ];
      const bytes = await checkpoints
        .readBlob(cwd, blob)
        .catch(async () => (await gitIn(workspace, cwd, 'background')).bytes(read));
      if (mediaType && bytes.length <= limits.fileBytes)
        return { mediaType, data: bytes.toString('base64') };
      throw new ReinsError('too-large', `${path} is no image of up to ${limits.fileBytes} bytes.`);
    },
    ...gitHandlers(workspace),

    'file.read': ({ sessionId, path }) => readProjectFile(reach(sessionId), path),
    'file.list': ({ sessionId, path }) => listProjectFolder(reach(sessionId), path),
    'file.find': async ({ cwd, text }) => ({
      paths: await finder.find(new Git(realFolder(cwd), await environment), text),
    }),
    'file.edit': async ({ sessionId, path, line = 1 }) =>
      openInEditor(pathInProject(reach(sessionId), path), line, await environment),

    'terminal.open': async (size) => ({
      terminalId: await terminals.open(realFolder(cwdOf(size.sessionId)), await environment, size),
    }),
    'terminal.read': (wanted) => terminals.read(wanted),
    'terminal.write': (typed) => terminals.write(typed),
  };
}
