import { useCallback, useEffect, useRef, useState } from 'react';
import type { GitState } from '../../protocol/changes.ts';
import { connection } from '../state/daemon.ts';
import { isVisible } from '../state/media.ts';

const SHORTEST_PAUSE_MS = 1500;
const LONGEST_PAUSE_MS = 20_000;
/** In a repository where a look is slow, the pause is this many times as long as the look. */
const PAUSE_FACTOR = 10;

export interface WatchedGitState {
  /** `undefined` before the first look, and `null` while git cannot read the folder. */
  state: GitState | null | undefined;
  /** Looks at once. */
  look: () => Promise<GitState | null>;
}

/**
 * Follows the disk by asking git while the page is visible. Watching files instead would take a
 * watcher for every folder, and would still miss network drives and git's settings.
 */
export function useGitState(sessionId: string, isWanted: boolean): WatchedGitState {
  const [state, setState] = useState<GitState | null>();
  const lookCount = useRef(0);
  const newestAnswered = useRef(0);
  const look = useCallback(async () => {
    const number = ++lookCount.current;
    const found = await connection.call('git.state', { sessionId }).catch(() => null);
    // Even if a later look is under way: a failure that is compared with an older state seems solved.
    if (number > newestAnswered.current) {
      newestAnswered.current = number;
      setState(found);
    }
    return found;
  }, [sessionId]);

  useEffect(() => {
    if (!isWanted) return;
    let isStopped = false;
    let timer = setTimeout(() => void poll(), SHORTEST_PAUSE_MS);
    async function poll(): Promise<void> {
      const isOnline = connection.status.get().state === 'online';
      const started = performance.now();
      if (isOnline && isVisible.get()) await look();
      if (isStopped) return;
      const pause = Math.min(PAUSE_FACTOR * (performance.now() - started), LONGEST_PAUSE_MS);
      timer = setTimeout(() => void poll(), Math.max(SHORTEST_PAUSE_MS, pause));
    }
    return () => {
      isStopped = true;
      clearTimeout(timer);
    };
  }, [isWanted, look]);

  return { state, look };
}
