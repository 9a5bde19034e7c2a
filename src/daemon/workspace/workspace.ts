import { Git } from '../git/git.ts';
import { inBackground, inTrustedBackground, refusePrograms } from '../git/programs.ts';
import { requireRepositoryRoot } from '../git/repository.ts';
import type { Secrets } from '../secrets/secrets.ts';
import type { Stores } from '../sessions/conversation.ts';
import type { Sessions } from '../sessions/sessions.ts';
import { realFolder } from './paths.ts';
import { trustIn } from './projects.ts';

/** What work on a project's files needs of the daemon. */
export interface Workspace {
  sessions: Sessions;
  stores: Stores;
  secrets: Secrets;
  reinsHome: string;
  /** Marks processes, as for engines. */
  owner: string;
  environment: Promise<NodeJS.ProcessEnv>;
}

export function isTrusted({ stores }: Workspace, cwd: string): boolean {
  return trustIn(stores.appdata, cwd) === true;
}

/**
 * A repository's programs run only in a folder that the person trusts, and its hooks only for a call
 * that they `asked` for.
 */
export async function gitIn(
  workspace: Workspace,
  cwd: string,
  why: 'asked' | 'background',
): Promise<Git> {
  // A removed worktree must not be taken for a folder without git.
  const git = new Git(realFolder(cwd), await workspace.environment);
  await requireRepositoryRoot(git);
  if (isTrusted(workspace, cwd)) return why === 'asked' ? git : inTrustedBackground(git);
  if (why === 'background') return inBackground(git);
  await refusePrograms(git);
  return git;
}
