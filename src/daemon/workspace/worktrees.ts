import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { within } from '../../engines/deadline.ts';
import { logFailure } from '../../platform/log.ts';
import { makePrivateFolder } from '../../platform/private-files.ts';
import { spawnOwned } from '../../platform/processes.ts';
import { shellCommand } from '../../platform/shell.ts';
import { ReinsError } from '../../protocol/errors.ts';
import type { Params } from '../../protocol/methods.ts';
import type { Session } from '../../protocol/sessions.ts';
import { requireRepositoryRoot } from '../git/repository.ts';
import type { Conversation } from '../sessions/conversation.ts';
import { realFolder } from './paths.ts';
import { setTrust, setUpOf, trustIn } from './projects.ts';
import { gitIn, type Workspace } from './workspace.ts';

/** What the command leaves running may keep its output open. */
const LAST_OUTPUT_MS = 500;
const MOST_NAMED = 20;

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
  let command = '';
  const { sessionId } = sessions.create({ ...wanted, cwd, accountId }, (created) => {
    stores.records.update(created, { worktreeOf: project });
    if (trustIn(stores.appdata, project)) setTrust(stores.appdata, cwd, true);
    command = setUpOf(stores.appdata, project);
  });
  const session = sessions.get(sessionId);
  if (command)
    session.runner
      .occupy((signal) => setUp(workspace, session.conversation, command, signal))
      .catch(logFailure('A worktree could not be set up'));
  return session.summary();
}

/** It shows as a command in the timeline. If it fails, messages are held. */
async function setUp(
  { owner, environment }: Workspace,
  conversation: Conversation,
  command: string,
  signal: AbortSignal,
): Promise<void> {
  const { cwd, worktreeOf } = conversation.record;
  const env = { ...(await environment), REINS_PROJECT: worktreeOf ?? '' };
  const timeline = conversation.timelines.of();
  const id = randomUUID();
  const { child, exited, end } = spawnOwned(owner, ...shellCommand(env, command), {
    cwd,
    env,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const drained = new Promise((resolve) => child.on('close', resolve));
  // As for a run: its row is not taken for an orphan, and a crash is noticed.
  conversation.update({ running: true });
  timeline.put({ id, kind: 'command', status: 'running', command, cwd });
  for (const stream of [child.stdout, child.stderr])
    stream?.setEncoding('utf8').on('data', (text: string) => timeline.append(id, text));
  signal.addEventListener('abort', () => void end());
  const [{ code }] = await Promise.all([
    exited,
    exited.then(() => within(LAST_OUTPUT_MS, drained)),
  ]);
  conversation.update({ running: false });
  const status = signal.aborted ? 'interrupted' : code === 0 ? 'done' : 'failed';
  timeline.amend(id, (row) => ({ ...row, status, exitCode: code ?? undefined }));
  if (status !== 'failed') return;
  conversation.outbox.setHeld(true);
  conversation.update({
    problem: {
      code: 'conflict',
      message: "The worktree's set-up command failed. Open it to see why.",
    },
  });
}

export async function removeWorktree(
  workspace: Workspace,
  { sessionId, deleteIgnored }: Params<'worktree.remove'>,
): Promise<void> {
  const { runner, conversation } = workspace.sessions.get(sessionId);
  const { cwd, worktreeOf } = conversation.record;
  if (!worktreeOf || !existsSync(cwd))
    throw new ReinsError('not-found', 'This session has no worktree.');
  if (
    workspace.sessions
      .list()
      .some((other) => other.cwd === cwd && other.status !== 'idle' && other.status !== 'failed')
  ) {
    throw new ReinsError('conflict', 'A session is running in this worktree. Stop it first.');
  }
  await runner.occupy(async () => {
    const inside = await gitIn(workspace, cwd, 'background');
    if (await inside.text(['status', '--porcelain', '--untracked-files=normal']))
      throw new ReinsError(
        'conflict',
        'This worktree holds uncommitted work. Commit or discard it first.',
      );
    if (!(await inside.maybe(['symbolic-ref', 'HEAD'])))
      throw new ReinsError(
        'conflict',
        'This worktree is on no branch, so its commits would be lost. Check one out first.',
      );
    const ignored = await inside.list([
      'ls-files',
      '-z',
      '-oi',
      '--exclude-standard',
      '--directory',
      ':/',
    ]);
    if (ignored.length > 0 && !deleteIgnored) {
      const named = ignored.slice(0, MOST_NAMED).join(', ');
      const more = ignored.length > MOST_NAMED ? ' and more' : '';
      throw new ReinsError(
        'conflict',
        `This worktree holds ignored files: ${named}${more}. Move them, or have them deleted too.`,
      );
    }
    const project = await gitIn(workspace, worktreeOf, 'background');
    await project.text(['worktree', 'remove', await requireRepositoryRoot(inside)]);
  });
}
