import { useCallback, useState } from 'react';
import type { GitState } from '../../protocol/changes.ts';
import { asReinsError, type ReinsError } from '../../protocol/errors.ts';
import type { Params, Result } from '../../protocol/methods.ts';
import { connection } from '../state/daemon.ts';
import type { WatchedGitState } from './use-git-state.ts';

type Action =
  | 'git.stage'
  | 'git.discard'
  | 'git.undoDiscard'
  | 'git.commit'
  | 'git.push'
  | 'git.pull';

export interface GitFailure {
  action: Action;
  error: ReinsError;
  /** Of the repository just after it failed. */
  state: GitState | null;
}

export interface GitActions {
  run: <A extends Action>(action: A, params: Params<A>, done?: (result: Result<A>) => void) => void;
  running: Action | undefined;
  failure: GitFailure | undefined;
  dismiss: () => void;
}

/** Runs the panel's actions, and keeps the last one's failure for as long as it still applies. */
export function useGitActions({ state, look }: WatchedGitState, refresh: () => void): GitActions {
  const [running, setRunning] = useState<Action>();
  const [failure, setFailure] = useState<GitFailure>();
  if (failure && state && isSolved(failure, state)) setFailure(undefined);

  const run: GitActions['run'] = useCallback(
    (action, params, done) => {
      setRunning(action);
      setFailure(undefined);
      void connection
        .call(action, params)
        .then(done, async (error: unknown) => {
          setFailure({ action, error: asReinsError(error), state: await look() });
        })
        .finally(() => {
          setRunning(undefined);
          refresh();
        });
    },
    [look, refresh],
  );
  return { run, running, failure, dismiss: () => setFailure(undefined) };
}

/**
 * Most failures end with a change to the branch, the settings or the trust. A hook's report outlasts
 * edits to the files, since the person reads it while making them.
 */
function isSolved({ action, error, state: then }: GitFailure, now: GitState): boolean {
  if (then?.context !== now.context) return true;
  const dependsOnFiles =
    error.code === 'conflict' || (error.code === 'git' && action === 'git.stage');
  return dependsOnFiles && then.digest !== now.digest;
}
