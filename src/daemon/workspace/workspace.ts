import { Git } from '../git/git.ts';
import { inBackground, refusePrograms } from '../git/programs.ts';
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

/**
 * Only a call that the person `asked` for, in a folder that they trust, runs a repository's
 * programs.
 */
export async function gitIn(
  { environment, stores }: Workspace,
  cwd: string,
  why: 'asked' | 'background',
): Promise<Git> {
  // A removed worktree must not be taken for a folder without git.
  const git = new Git(realFolder(cwd), await environment);
  await requireRepositoryRoot(git);
  if (why === 'background') return inBackground(git);
  if (!trustIn(stores.appdata, cwd)) await refusePrograms(git);
  return git;
}
